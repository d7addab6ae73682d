"""Where plain Spark works, so does the call, whether or not a key is hot."""

import re

import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

import unskew
from same_rows import assert_same


@pytest.fixture(scope="module")
def rows(orders):
    return orders.where("order_id < 6000").withColumn("s", F.struct("customer", "minute"))


def first_of(rows, window):
    return rows.withColumn("n", F.row_number().over(window)).where("n = 1").drop("n")


def by(*keys):
    return Window.partitionBy(*map(F.expr, keys))


CASES = {
    "a member as key": (
        lambda rows: unskew.window(rows, "s.customer", "count(*) AS n"),
        lambda rows: rows.withColumn("n", F.count("*").over(by("s.customer"))),
    ),
    "an expression as key": (
        lambda rows: unskew.aggregate(rows, ["lower(customer)", "minute % 2"], "sum(amount)", "max(minute) last"),
        lambda rows: rows.groupBy(F.expr("lower(customer)"), F.expr("minute % 2")).agg(
            F.sum("amount"), F.max("minute").alias("last")
        ),
    ),
    "a member and an expression as order": (
        lambda rows: unskew.dedup(rows, "customer", "s.minute desc, -order_id"),
        lambda rows: first_of(rows, by("customer").orderBy(F.desc("minute"), F.desc("order_id"))),
    ),
    "a dedup by a member": (
        lambda rows: unskew.dedup(rows, "s.customer").select("customer"),
        lambda rows: rows.select("customer").distinct(),
    ),
    "a repartition by an expression": (lambda rows: unskew.repartition(rows, "minute % 2"), lambda rows: rows),
    "an aggregate with no key": (
        lambda rows: unskew.aggregate(rows, [], "sum(amount) AS total"),
        lambda rows: rows.agg(F.sum("amount").alias("total")),
    ),
    "a window with no key": (
        lambda rows: unskew.top_n(rows, [], "order_id", 1),
        lambda rows: rows.where("order_id = 0"),
    ),
    "a result that replaces a column": (
        lambda rows: unskew.window(rows, "customer", "max(minute) AS minute", "min(minute) AS least"),
        lambda rows: rows.withColumns(
            {"minute": F.max("minute").over(by("customer")), "least": F.min("minute").over(by("customer"))}
        ),
    ),
    "hot keys of a struct": (
        lambda rows: unskew.window(rows, "s", "count(*) AS n", hot_keys=[("VIP", 1)]),
        lambda rows: rows.withColumn("n", F.count("*").over(by("s"))),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_what_the_planner_cannot_express(rows, name):
    call, plain = CASES[name]
    with pytest.warns(unskew.UnskewWarning, match="left as it is"):
        result = call(rows)
    assert_same(plain(rows), result)


def test_hot_keys_of_a_collated_key(spark, rows, customers):
    if spark.version < "4":
        pytest.skip("Spark 3 has no collations")
    left, right = (
        each.selectExpr("customer COLLATE UTF8_LCASE AS k", each.columns[1]) for each in (rows.drop("s"), customers)
    )
    left = left.toDF("k", "v")
    with pytest.warns(unskew.UnskewWarning, match="no remedy can name a value"):
        assert_same(left.join(right, "k"), unskew.join(left, right, "k", hot_keys=["vip"]))


def test_null_safe_equality_of_structs(spark):
    left = spark.range(0, 6000, 1, 4).selectExpr("id", "if(id % 9 > 0, NULL, named_struct('x', id)) AS k")
    right = spark.range(20).selectExpr("if(id = 1, NULL, named_struct('x', id)) AS j")
    condition = left["k"].eqNullSafe(right["j"])
    assert_same(left.join(right, condition), unskew.join(left, right, condition))


def test_calls_as_sql_spells_them(rows):
    filled = F.last("referrer", ignorenulls=True).over(by("customer").orderBy("order_id"))
    result = unskew.window(rows, "customer", "last(referrer) IGNORE NULLS known", order="order_id")
    assert_same(rows.withColumn("known", filled), result)
    calls = "sum(amount) total", "count(*) * 2 `twice over`", "max(date'2024-01-01') + INTERVAL 1 DAY AS day"
    assert unskew.aggregate(rows, "customer", *calls).columns == ["customer", "total", "twice over", "day"]


def test_distinct_keys_under_a_column_condition(orders, customers):
    condition = customers["customer"] == orders["customer"]
    assert unskew.plan(unskew.join, customers, orders, condition, "anti").best.name == "distinct_keys"
    assert_same(customers.join(orders, condition, "anti"), unskew.join(customers, orders, condition, "anti"))


@pytest.mark.parametrize("how", ["full", "right"])
def test_references_are_kept_unless_they_are_given_up(orders, customers, caplog, how):
    arguments = orders, customers, "customer", how
    plain, kept = orders.join(*arguments[1:]), unskew.join(*arguments)
    assert "salt_matched" in caplog.text
    assert_same(plain, kept)
    unmatched = (orders if how == "right" else customers)["customer"].isNull()
    assert_same(*(rows.where(unmatched).select(orders["amount"], customers["name"]) for rows in (plain, kept)))

    saved = unskew.plan(unskew.join, *arguments, keep_references=False)
    for options in ({"keep_references": False}, {"remedy": "two_pass"}, {"plan": saved}):
        caplog.clear()
        assert_same(plain, unskew.join(*arguments, **options))
        assert re.search("two_pass: .* do not resolve on the result", caplog.text)
    with pytest.raises(unskew.UnskewError, match="would not resolve"):
        unskew.join(*arguments, keep_references=True, remedy="two_pass")


def test_a_remedy_that_is_held_back_for_its_references_is_named(orders, caplog):
    result = unskew.dedup(orders, "referrer", "order_id", keep_nulls=True)
    assert re.search("route_nulls would help, but .* keep_references=False", caplog.text)
    assert result.select(orders["amount"]).columns == ["amount"]


def test_file_addresses(orders, tmp_path):
    saved = tmp_path / "a profile.json"
    unskew.profile(orders, "customer").save(saved.as_uri())
    assert unskew.Profile.load(f"file:{saved}").rows == 20_000

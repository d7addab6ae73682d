import re

import pytest
from pyspark.sql import functions as F

import unskew
from same_rows import assert_same

pytestmark = pytest.mark.filterwarnings("error::unskew.UnskewWarning")


def check(left, right, on, how, remedy_name, **options):
    plan = unskew.plan(unskew.join, left, right, on, how, **options)
    assert plan.best.name == remedy_name, plan
    result = unskew.join(
        left, right, on, how, plan=plan, **{key: options[key] for key in options.keys() & {"keys", "remedy"}}
    )
    assert_same(left.join(right, on, how), result)
    return result


def explosive(rows):
    """It fails any job that reads it."""
    return rows.where("assert_true(order_id < 0) IS NULL")


@pytest.mark.parametrize(
    ("how", "remedy"),
    [
        ("inner", "salt"),
        ("left", "salt"),
        ("right", "salt_matched"),
        ("full", "salt_matched"),
        ("semi", "salt"),
        ("anti", "salt"),
    ],
)
def test_each_type_by_name_and_by_condition(orders, customers, how, remedy):
    check(orders, customers, "customer", how, remedy)
    condition = orders["customer"] == customers["customer"]
    result = check(orders, customers, condition, how, remedy)
    assert_same(*(rows.select(orders["order_id"]) for rows in (orders.join(customers, condition, how), result)))


def test_one_call_logs_one_line_and_leaves_nothing_behind(spark, orders, customers, caplog):
    def state():
        return spark.sql("SET").collect(), spark.catalog.listTables(), cached.storageLevel.useMemory

    cached = customers.cache()
    before = state()
    result = unskew.join(orders, cached, ["CUSTOMER"])
    assert state() == before
    assert_same(orders.join(cached, ["CUSTOMER"]), result)
    cached.unpersist()
    (line,) = [record.message for record in caplog.records if record.name == "unskew"]
    assert line.startswith("inner join on customer: salt: a hash of ")
    assert "largest task 1" in line


def test_references_and_aliases_outlive_a_salted_join(orders, customers):
    condition = [customers["customer"] == orders["customer"], orders["amount"] * 20 < customers["number"]]
    columns = orders["order_id"], customers["customer"]
    result = check(orders, customers, condition, "left", "salt")
    assert_same(orders.join(customers, condition, "left").select(*columns), result.select(*columns))

    left, right = orders.alias("o"), customers.alias("c")
    for on in ("customer", F.expr("o.customer = c.customer")):
        result = check(left, right, on, "left", "salt")
        assert_same(
            left.join(right, on, "left").select("o.amount", "c.customer"), result.select("o.amount", "c.customer")
        )


def test_a_further_predicate_rules_out_two_passes_of_a_full_join(orders, customers):
    condition = (orders["customer"] == customers["customer"]) & (orders["amount"] > 99)
    plan = unskew.plan(unskew.join, orders, customers, condition, "full")
    assert plan.best.name == "none"
    assert "further predicate" in next(remedy.reason for remedy in plan.rejected if remedy.name == "two_pass")


def test_a_self_join(orders):
    left, right = orders.alias("a"), orders.where("order_id % 5000 = 0 OR customer != 'VIP'").alias("b")
    check(left, right, F.expr("b.customer = a.customer AND a.order_id < b.order_id"), "left", "salt")


def test_keys_past_the_fields_that_a_plan_prints(spark, orders, customers, tmp_path):
    def widened(rows, name):
        rows.select(*(F.lit(i).alias(f"{name}{i}") for i in range(30)), "*").write.parquet(str(tmp_path / name))
        return spark.read.parquet(str(tmp_path / name))

    left, right = widened(orders, "l"), widened(customers, "r")
    check(left, right, right["customer"] == left["customer"], "inner", "salt")


def test_null_keys_of_another_type(orders, customers):
    check(orders, customers, orders["referrer"] == customers["number"], "left", "spread_nulls")
    check(orders, customers, orders["referrer"].eqNullSafe(customers["number"]), "left", "salt")


def test_a_condition_without_keys_gives_the_plain_join_until_they_are_named(orders, customers):
    condition = ~(orders["customer"] != customers["customer"])
    with pytest.warns(unskew.UnskewWarning, match="name them with keys=") as caught:
        assert_same(orders.join(customers, condition), unskew.join(orders, customers, condition))
    assert caught[0].filename == __file__
    check(orders, customers, condition, "inner", "salt", keys="customer")


def test_a_join_that_aqe_splits_is_left_unless_a_group_by_follows(orders, customers, setting):
    with setting("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "16k"):
        many_tasks = orders.repartition(32)
        check(many_tasks, customers, "customer", "inner", "none")
        assert unskew.plan(unskew.join, many_tasks, customers, "customer", grouped=True).best.name == "salt"


def test_known_facts_spare_the_job(orders, customers, tmp_path):
    unskew.plan(unskew.join, orders, customers, "customer").save(tmp_path / "plan.json")
    profiles = unskew.profile(orders, "customer"), unskew.profile(customers, "customer")
    for options, remedy in [
        ({"plan": tmp_path / "plan.json"}, "salt"),
        ({"profile": profiles}, "salt"),
        ({"profile": profiles[0]}, "salt"),
        ({"hot_keys": ["VIP"], "hot_side": "left"}, "salt"),
        ({"remedy": "broadcast"}, "broadcast"),
        ({"remedy": "two-pass", "hot_keys": "VIP"}, "two_pass"),
    ]:
        assert unskew.plan(unskew.join, explosive(orders), customers, "customer", **options).best.name == remedy
        assert_same(orders.join(customers, "customer"), unskew.join(orders, customers, "customer", **options))
    assert unskew.plan(unskew.join, explosive(orders), F.broadcast(customers), "customer").best.name == "none"
    with pytest.warns(unskew.UnskewWarning, match="left as it is"):
        unskew.join(explosive(orders), customers, "customer")


def test_settings_change_only_by_name(spark, orders, customers, setting):
    with (
        setting("spark.sql.adaptive.enabled", "false"),
        setting("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "16k"),
    ):
        unskew.join(orders, customers, "customer")
        assert spark.conf.get("spark.sql.adaptive.enabled") == "false"
        unskew.join(orders, customers, "customer", remedy="aqe_settings")
        assert spark.conf.get("spark.sql.adaptive.enabled") == "true"


def test_an_input_that_may_change_is_not_read_twice(orders, customers, caplog):
    chancy = orders.withColumn("luck", F.rand())
    plan = unskew.plan(unskew.join, chancy, customers, "customer", "full")
    assert plan.best.name == "none"
    assert "two_pass would help, but it reads its input twice, and rand()" in " ".join(plan.text.split())
    unskew.join(chancy, customers, "customer", "full")
    assert re.search("left as it is: .* two_pass would help, but", caplog.text)
    with pytest.raises(unskew.UnskewError, match="deterministic=True"):
        unskew.join(chancy, customers, "customer", "full", remedy="two_pass")
    vouched = {"deterministic": True, "keep_references": False}
    assert unskew.plan(unskew.join, chancy, customers, "customer", "full", **vouched).best.name == "two_pass"


def test_a_salt_never_hashes_a_column_that_may_change(spark, orders, customers, tmp_path):
    orders.select("customer", "minute").write.parquet(str(tmp_path / "orders"))
    chancy = spark.read.parquet(str(tmp_path / "orders")).select(F.monotonically_increasing_id().alias("id"), "*")
    assert "a hash of minute spreads" in unskew.plan(unskew.join, chancy, customers, "customer").best.reason


def test_a_stream_gets_the_plain_join(spark, customers):
    stream = spark.readStream.format("rate").load().selectExpr("value AS number")
    assert unskew.join(stream, customers, "number").isStreaming
    with pytest.raises(unskew.UnskewError, match="stream"):
        unskew.join(stream, customers, "number", remedy="salt")


def test_awkward_names_and_values(orders, customers):
    name, value = "a.`b` ${c}", "it's \\ ${x} \N{SNOWMAN}"

    def renamed(rows):
        key = F.when(F.col("customer") == "VIP", F.lit(value)).otherwise(F.col("customer"))
        return rows.withColumn("customer", key).withColumnRenamed("customer", name).withColumn("_unskew_salt", F.lit(1))

    check(renamed(orders), renamed(customers), [name], "inner", "salt")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"remedy": "magic"}, unskew.UnskewError, "its remedies are"),
        ({"remedy": "bucketing"}, unskew.UnskewError, "cannot be used here"),
        ({"hot_keys": [("a", "b")]}, unskew.UnskewError, "does not fit the key"),
        ({"sample": 2}, unskew.UnskewError, "at most 1"),
        ({"salt": 3}, TypeError, "unexpected keyword argument 'salt'"),
    ],
)
def test_mistakes_are_named(orders, customers, options, error, message):
    with pytest.raises(error, match=message):
        unskew.join(orders, customers, "customer", **options)


def test_a_profile_of_another_key_is_refused(orders, customers):
    with pytest.raises(unskew.UnskewError, match="the saved profile is of referrer int"):
        unskew.join(orders, customers, "customer", profile=unskew.profile(orders, "referrer"))

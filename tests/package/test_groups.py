import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

import unskew
from same_rows import assert_same

pytestmark = pytest.mark.filterwarnings("error::unskew.UnskewWarning")


def check(expected, remedy_name, fix, *arguments, **options):
    plan = unskew.plan(fix, *arguments, **options)
    assert plan.best.name == remedy_name, plan
    assert_same(expected, fix(*arguments, **options))


def ranked(rows, key):
    return rows.withColumn("n", F.row_number().over(Window.partitionBy(key).orderBy(F.desc("minute"), "order_id")))


def test_what_spark_absorbs_costs_no_job(orders):
    explosive = orders.where("assert_true(order_id < 0) IS NULL")
    for plan in (
        unskew.plan(unskew.aggregate, explosive, "customer", "sum(amount)", "count(DISTINCT minute)"),
        unskew.plan(unskew.aggregate, explosive, "customer", F.sum("amount").alias("total")),
        unskew.plan(unskew.dedup, explosive, "customer"),
        unskew.plan(unskew.dedup, explosive, "customer, referrer"),
        unskew.plan(unskew.top_n, explosive, "customer", "minute desc", 3),
    ):
        assert plan.best.name == "none"
        assert "before the shuffle" in plan.best.reason


def test_aggregate(orders):
    expected = orders.groupBy("customer").agg(F.avg("amount").alias("mean"), F.count("*").alias("n"))
    check(expected, "none", unskew.aggregate, orders, "customer", F.avg("amount").alias("mean"), "count(*) AS n")
    check(
        expected,
        "two_stage",
        unskew.aggregate,
        orders,
        "customer",
        "avg(amount) AS mean, count(*) AS n",
        remedy="two_stage",
    )
    assert "the result itself" in unskew.plan(unskew.aggregate, orders, "customer", "collect_list(amount)").best.reason
    with pytest.raises(unskew.UnskewError, match="aggregates as SQL"):
        unskew.aggregate(orders, "customer", F.sum("amount"), remedy="two_stage")


def test_dedup_and_top_n(orders, setting):
    order = ["minute desc", "order_id"]
    keeping_nulls = ranked(orders, "referrer").where("n = 1 OR referrer IS NULL").drop("n")
    check(keeping_nulls, "route_nulls", unskew.dedup, orders, "referrer", order, keep_nulls=True, keep_references=False)
    top_three = ranked(orders, "customer").where("n <= 3").drop("n")
    check(top_three, "none", unskew.top_n, orders, "customer", order, 3)
    with setting("spark.sql.optimizer.windowGroupLimitThreshold", "-1"):
        check(top_three, "two_stage", unskew.top_n, orders, "customer", order, 3, keep_references=False)
    assert unskew.dedup(orders, "customer").count() == orders.select("customer").distinct().count()


def test_window(orders):
    by_customer = Window.partitionBy("customer")
    running = orders.withColumn("total", F.sum("amount").over(by_customer.orderBy("minute")))
    arguments = unskew.window, orders, "customer", "sum(amount) AS total"
    check(running, "order_ranges", *arguments, order="minute")
    check(
        running, "order_ranges", *arguments, order="minute", profile=unskew.profile(orders, "customer", order="minute")
    )
    with pytest.warns(unskew.UnskewWarning, match="a profile with the order column"):
        check(running, "none", *arguments, order="minute", hot_keys=["VIP"])
    check(orders.withColumn("total", F.sum("amount").over(by_customer)), "join_back", *arguments, keep_references=False)


def test_repartition(orders):
    result = unskew.repartition(orders, "customer", write=True)
    assert_same(orders, result)
    assert max(unskew.partitions(result)) * 3 < max(unskew.partitions(orders.repartition("customer")))


def test_quarantine(orders):
    dirty = orders.withColumn("referrer", F.expr("if(order_id % 10 IN (1, 3, 5), -1, referrer)"))
    kept, set_aside = unskew.quarantine(dirty, "referrer")
    assert_same(dirty.where("referrer >= 0"), kept)
    assert_same(dirty.where("referrer IS NULL OR referrer = -1"), set_aside)
    assert unskew.quarantine(dirty, "customer", hot_keys=["VIP"])[1].count() == 12_000
    with pytest.raises(unskew.UnskewError, match="deterministic=True"):
        unskew.quarantine(dirty.sample(0.5), "referrer")


def test_an_unknown_column_lists_the_others(orders):
    with pytest.raises(unskew.UnskewError, match=r"no single column 'client'\. Its columns are: order_id, customer"):
        unskew.repartition(orders, "client")
    with pytest.raises(TypeError, match="as strings"):
        unskew.dedup(orders, "customer", [F.desc("minute")])

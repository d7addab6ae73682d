"""What the package's calls cost, by the queries that they run on real Spark."""

import json

import pytest

import unskew
from own_queries import own_queries
from packages import with_extension
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to
from scenarios.tables import Tables
from servers import submit


def test_four_chained_calls_run_no_join_to_look(tables, tmp_path, caplog):
    with local_spark("chained", SCALED_SETTINGS | logging_to(tmp_path)) as spark:
        t = Tables(spark, tables)
        orders = t.orders("customer_id", "referrer_id", "store_id").where("order_id % 4 = 0")
        stores = t.read("targets", "store_id", "target").where("target < 10000")
        rows = unskew.join(t.customers(), orders, "customer_id", "right", grouped=True)
        rows = unskew.join(rows, t.customers("referrer_id").toDF("referrer_id", "referrer"), "referrer_id", "left")
        rows = unskew.window(rows, "store_id", "sum(amount) AS total", order="placed_at")
        unskew.join(rows, stores, "store_id", "semi")
    assert "window by store_id: order_ranges" in caplog.text
    plans = own_queries(tmp_path)
    assert plans
    assert [plan for plan in plans if "Join" in plan] == []


def test_a_later_call_reuses_what_was_counted_in_the_files(tables, tmp_path):
    with local_spark("reuse", SCALED_SETTINGS | logging_to(tmp_path)) as spark:
        t = Tables(spark, tables)
        joined = t.orders("payer_id", "country").join(t.customers("payer_id"), "payer_id")
        for rows in (joined, joined.drop("name")):
            unskew.repartition(rows, "country")
    assert len(own_queries(tmp_path)) == 1


@pytest.mark.parametrize(
    ("key", "how", "other", "is_glanced"),
    [
        ("payer_id", "inner", "customers", True),
        ("customer_id", "inner", "customers", True),
        ("customer_id", "full", "customers", False),
        ("product_id", "inner", "offers", False),
    ],
)
def test_a_glance_suffices_only_where_aqe_would_cope(key, how, other, is_glanced, tables, caplog):
    with local_spark("glance", SCALED_SETTINGS) as spark:
        t = Tables(spark, tables)
        unskew.join(t.read("orders"), t.read(other).toDF(key, "other"), key, how)
    assert ("by the first rows of each side" in caplog.text) == is_glanced
    assert ("left as it is" in caplog.text) == is_glanced


@pytest.mark.parametrize(
    ("key", "condition", "is_glanced"),
    [
        ("payer_id", "amount > 50000", True),
        ("payer_id", "amount < 0", True),
        ("payer_id", "payer_id = 'c7' OR amount < 1", False),
        ("customer_id", "amount > 50000", False),
    ],
)
def test_behind_a_filter_a_glance_suffices_only_for_even_keys(key, condition, is_glanced, tables, caplog):
    with local_spark("filtered", SCALED_SETTINGS) as spark:
        t = Tables(spark, tables)
        unskew.join(t.read("orders").where(condition), t.customers(key).where("name > '4'"), key)
    assert ("by the first rows of each side, no key is hot" in caplog.text) == is_glanced


def test_with_the_extension_a_call_that_it_covers_runs_no_job(tmp_path):
    job = """
import json
from pyspark.sql import SparkSession, functions as F
import unskew

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", -1).getOrCreate()
rows = spark.range(1000).selectExpr("id % 2 AS k", "id", "double(id) AS x")
calls = [
    lambda: unskew.join(rows, rows.select("k"), "k", "full"),
    lambda: unskew.window(rows, "k", "sum(id) AS total", order="id"),
    lambda: unskew.dedup(rows, "k", "id", keep_nulls=True),
    lambda: unskew.repartition(rows, "k", write=True),
    lambda: unskew.window(rows, "k", "sum(x) AS total", order="id"),
    lambda: unskew.window(rows.withColumn("x", F.rand()), "k", "sum(x) AS total", order="id"),
    lambda: unskew.repartition(rows, "k", write=False),
    lambda: (spark.conf.set("spark.unskew.writes", "false"), unskew.repartition(rows, "k", write=True)),
]
has_run_a_job = []
for number, call in enumerate(calls):
    spark.sparkContext.setJobGroup(str(number), "")
    call()
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty(120_000)
    has_run_a_job.append(bool(spark.sparkContext.statusTracker().getJobIdsForGroup(str(number))))
print(json.dumps(has_run_a_job))
"""
    assert json.dumps([False] * 5 + [True] * 3) in submit(job, tmp_path, with_extension()).stdout


def test_with_the_setting_and_no_jar_a_call_says_so_and_does_its_work(tables, caplog):
    with local_spark("no jar", SCALED_SETTINGS | {"spark.sql.extensions": "unskew.Extension"}) as spark:
        t = Tables(spark, tables)
        with pytest.warns(unskew.UnskewWarning, match="does not run it"):
            unskew.join(t.orders("customer_id"), t.customers(), "customer_id", "full")
    assert "left as it is" not in caplog.text

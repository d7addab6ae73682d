"""What the package's calls cost, by the queries that they run on real Spark."""

import json
import re

import pytest

import unskew
from packages import with_extension
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to
from scenarios.tables import Tables
from servers import submit


def own_queries(logs):
    """The plan of each query that a call ran for itself."""
    (log,) = logs.glob("[!.]*")
    starts = [json.loads(line) for line in log.read_text().splitlines() if "SQLExecutionStart" in line[:90]]
    return [start["physicalPlanDescription"] for start in starts if "/unskew/_spark.py" in start["description"]]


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


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    """Six million rows in 16 files. The `late` key is hot only after each file's first 50,000 rows."""
    root = tmp_path_factory.mktemp("visits")
    with local_spark("visits", SCALED_SETTINGS) as spark:
        spark.range(0, 6_000_000, 1, 16).selectExpr(
            "xxhash64(id, 1) AS page",
            "pmod(xxhash64(id), 200000) + 1 AS even",
            "if(id % 20 = 0, 0, even) AS warm",
            "if(id % 375000 >= 50000 AND id % 4 > 0, 0, even) AS late",
            "if(id >= 5999900, 0, even) AS rare",
        ).write.parquet(str(root / "visits"))
    return root


@pytest.mark.parametrize(
    ("key", "users", "repeats", "is_left"),
    [
        ("even", 200_000, 1, True),
        ("warm", 200_000, 1, True),
        ("warm", 3_000, 1, True),
        ("late", 200_000, 1, False),
        ("warm", 200_000, 500, False),
    ],
)
def test_a_join_is_left_only_where_no_remedy_would_pay(key, users, repeats, is_left, visits, tmp_path, caplog):
    """Key 0 is that of the other side's last `repeats` rows."""
    with local_spark("sample", SCALED_SETTINGS) as spark:
        other = spark.range(0, users + repeats, 1, 1).selectExpr(f"if(id < {users}, id + 1, 0) AS {key}", "id")
        other.write.parquet(str(tmp_path / "users"))
        sides = spark.read.parquet(str(visits / "visits")), spark.read.parquet(str(tmp_path / "users"))
        unskew.join(*sides, key, "full", grouped=True)
        counted = unskew.plan(unskew.join, *sides, key, "full", grouped=True)
    assert ("left as it is" in caplog.text) == is_left
    assert (counted.remedies[0].name == "none") == is_left


@pytest.mark.parametrize(("key", "is_left"), [("even", True), ("late", False)])
def test_so_are_windows_and_repartitions(key, is_left, visits, caplog):
    with local_spark("sample", SCALED_SETTINGS) as spark:
        rows = spark.read.parquet(str(visits / "visits"))
        unskew.window(rows, key, "row_number() AS n", order="page")
        unskew.repartition(rows, key)
    assert caplog.text.count("left as it is") == 2 * is_left


@pytest.mark.parametrize("how", ["inner", "full"])
def test_a_rare_key_that_the_other_side_repeats_is_counted_exactly(how, visits, tmp_path, caplog):
    """Its 100 rows make 2M with their partners."""
    with local_spark("rare", SCALED_SETTINGS | logging_to(tmp_path / "logs")) as spark:
        spark.range(220_000).selectExpr("greatest(0, id - 19999) AS rare", "id").write.parquet(str(tmp_path / "users"))
        sides = spark.read.parquet(str(visits / "visits")), spark.read.parquet(str(tmp_path / "users"))
        unskew.join(*sides, "rare", how, broadcast_budget="1m")
    assert "left as it is" in caplog.text
    scans_of_visits = [plan for plan in own_queries(tmp_path / "logs") if "/visits]" in plan and "AS asked" in plan]
    assert re.search(r"rare#\d+L <=> 0", scans_of_visits[-1])


def test_few_rows_are_not_taken_for_a_small_broadcast(visits, tmp_path, caplog):
    with local_spark("wide", SCALED_SETTINGS) as spark:
        text = "concat_ws('', transform(sequence(1, 16), i -> md5(string(id * i))))"
        spark.range(2000).selectExpr("id AS late", f"{text} AS text").write.parquet(str(tmp_path / "users"))
        sides = spark.read.parquet(str(visits / "visits")), spark.read.parquet(str(tmp_path / "users"))
        unskew.join(*sides, "late", "left", grouped=True)
    assert "left outer join on late" in caplog.text
    assert "left as it is" not in caplog.text


def test_with_the_extension_a_call_that_it_covers_runs_no_job(tmp_path):
    job = """
import json
from pyspark.sql import SparkSession
import unskew

spark = SparkSession.builder.getOrCreate()
rows = spark.range(1000).selectExpr("id % 2 AS k", "id", "double(id) AS x")
calls = [
    lambda: unskew.join(rows, rows.select("k"), "k", "full"),
    lambda: unskew.window(rows, "k", "sum(id) AS total", order="id"),
    lambda: unskew.dedup(rows, "k", "id", keep_nulls=True),
    lambda: unskew.repartition(rows, "k", write=True),
    lambda: unskew.window(rows, "k", "sum(x) AS total", order="id"),
    lambda: (spark.conf.set("spark.unskew.writes", "false"), unskew.repartition(rows, "k", write=True)),
]
has_run_a_job = []
for number, call in enumerate(calls):
    spark.sparkContext.setJobGroup(str(number), "")
    call()
    has_run_a_job.append(bool(spark.sparkContext.statusTracker().getJobIdsForGroup(str(number))))
print(json.dumps(has_run_a_job))
"""
    assert json.dumps([False] * 4 + [True] * 2) in submit(job, tmp_path, with_extension()).stdout

"""The keys that a diagnosis names in the recorded scenarios, against Spark's own counts of their tables."""

import functools
import json
import shutil

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from command import recorded, run, run_json
from scenarios.catalog import SCENARIOS
from scenarios.session import local_spark, logging_to

KEYED = [name for name, scenario in SCENARIOS.items() if scenario.truth.hot_values]


def leading(log, *options):
    return run_json("diagnose", log, *options)["applications"][0]["findings"][0]


def moved(tables):
    return "--map-path", f"/data/tables={tables}"


@pytest.fixture(scope="module")
def answer(tables):
    """Runs the query that a diagnosis prints when it cannot reach the data."""

    @functools.cache
    def rows_of(query):
        with local_spark("answers", {"spark.sql.shuffle.partitions": "2"}) as spark:
            return [tuple(row) for row in spark.sql(query.replace("/data/tables", str(tables))).collect()]

    return rows_of


@pytest.mark.parametrize("version", ["3.5", "4.1"])
@pytest.mark.parametrize("name", KEYED)
def test_every_scenario_has_its_true_values_with_exact_counts(name, version, tables, answer):
    keys = leading(recorded(name, version), *moved(tables))["hot_keys"]
    assert {tuple(key["values"]) for key in keys} == set(SCENARIOS[name].truth.hot_values)
    assert {key["evidence"] for key in keys} == {"confirmed"}
    counted = answer(leading(recorded(name, version), "--no-data")["key_query"])
    for key, row in zip(keys, counted, strict=False):
        counts = [key["left_rows"], key["right_rows"]] if key["side"] == "both" else [key["rows"]]
        assert [None if cell is None else str(cell) for cell in row] == [*key["values"], *map(str, counts)]


@pytest.mark.parametrize(("name", "evidence"), [("join_aqe_off", []), ("full_join", ["likely"])])
def test_data_that_changed_since_the_run_is_never_confirmed(name, evidence, tables, tmp_path):
    orders = pq.read_table(tables / "orders").slice(1000)
    renamed = pc.replace_substring(orders["customer_id"], "VIP_USER", "someone else")
    (tmp_path / "orders").mkdir()
    pq.write_table(orders.set_column(1, "customer_id", renamed), tmp_path / "orders" / "new.parquet")
    finding = leading(recorded(name), *moved(tmp_path))
    assert [key["evidence"] for key in finding["hot_keys"]] == evidence
    assert "the data has changed: the job had 2,000,000 rows here, and now there are 1,999,000" in finding["key_note"]


def test_a_saved_profile_stands_in_for_data_out_of_reach(tables, tmp_path):
    run("profile", tables / "orders", "-k", "customer_id", "--format", "json", "-o", tmp_path / "saved")
    (key,) = leading(recorded("full_join"), "--profile", tmp_path / "saved")["hot_keys"]
    assert (key["values"], key["evidence"]) == (["VIP_USER"], "confirmed")


def test_null_is_guessed_from_its_partition():
    assert [(k["values"], k["evidence"]) for k in leading(recorded("null_join_aqe_off"))["hot_keys"]] == [
        ([None], "guess")
    ]
    assert leading(recorded("join_aqe_off"))["hot_keys"] == []


def test_redaction(tables):
    assert "VIP_USER" not in json.dumps(leading(recorded("full_join"), "--redact", *moved(tables)))
    assert "north" not in run("diagnose", recorded("join_after_union"), "--redact").stdout


def diagnose_live(tmp_path, query, **settings):
    shutil.rmtree(tmp_path / "logs", ignore_errors=True)
    with local_spark(
        "live", logging_to(tmp_path / "logs") | {"spark.sql.autoBroadcastJoinThreshold": "-1"} | settings
    ) as spark:
        query(spark).write.format("noop").mode("overwrite").save()
    findings = run_json("diagnose", tmp_path / "logs")["applications"][0]["findings"]
    return next(finding for finding in findings if finding["data_skew"] and finding["key_columns"])


def test_a_tiny_key_that_explodes_is_found(tmp_path):
    for name, copies in (("left", 600), ("right", 500)):
        pq.write_table(pa.table({"k": [*range(1_000_000), *[-7] * copies]}), tmp_path / name)
    finding = diagnose_live(
        tmp_path,
        lambda spark: spark.read.parquet(str(tmp_path / "left")).join(spark.read.parquet(str(tmp_path / "right")), "k"),
        **{
            "spark.sql.adaptive.advisoryPartitionSizeInBytes": "100k",
            "spark.sql.adaptive.coalescePartitions.minPartitionSize": "10k",
        },
    )
    assert [(k["values"], k["left_rows"], k["right_rows"], k["evidence"]) for k in finding["hot_keys"]] == [
        (["-7"], 600, 500, "confirmed")
    ]


def test_partition_filters_earlier_joins_and_expressions(tmp_path):
    rows = [{"k": "a b" if i % 2 else str(i), "j": i, "part": i % 3} for i in range(300_000)]
    pq.write_to_dataset(pa.Table.from_pylist(rows), tmp_path / "my table", ["part"])

    def traced(query):
        return diagnose_live(
            tmp_path,
            lambda spark: query(spark, spark.read.parquet(str(tmp_path / "my table"))),
            **{"spark.sql.shuffle.partitions": "20"},
        )

    (key,) = traced(lambda spark, t: t.where("part = 1 AND j >= 60000").repartition(20, "k"))["hot_keys"]
    assert (key["values"], key["rows"], key["evidence"]) == (["a b"], 40_000, "confirmed")
    finding = traced(lambda spark, t: t.join(spark.range(200_000).toDF("j"), "j").repartition(20, "k"))
    assert [(key["values"], key["evidence"]) for key in finding["hot_keys"]] == [(["a b"], "likely")]
    finding = traced(lambda spark, t: t.repartition(20, F.upper("k")))
    assert "only Spark can evaluate upper(k)" in finding["key_note"]
    with local_spark("answer", {}) as spark:
        assert tuple(spark.sql(finding["key_query"]).first()) == ("A B", 150_000)

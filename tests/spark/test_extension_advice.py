"""Whether `diagnose` advises the extension, against what the extension then does with the same job."""

import json

import pytest

from command import recorded, run, run_json
from packages import with_extension
from scenarios.catalog import SCENARIOS
from scenarios.session import SCALED_SETTINGS, logging_to
from servers import submit

SKEWED = [
    name
    for name, scenario in SCENARIOS.items()
    if scenario.truth.cause and scenario.truth.data_skew and scenario.ending == "finished"
]
SCENARIO_JOB = """
import json, sys
from pathlib import Path
from scenarios.catalog import SCENARIOS
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to
from scenarios.tables import Tables

for name, advised in json.loads(sys.argv[2]).items():
    scenario = SCENARIOS[name]
    with local_spark(name, SCALED_SETTINGS | logging_to(Path(name).resolve()) | scenario.settings | advised) as spark:
        tables = Tables(spark, Path(sys.argv[1]))
        scenario.action(scenario.query(tables), tables)
"""

BY_TIME = "OVER (PARTITION BY k ORDER BY t)"
QUERIES = {
    f"SELECT *, lag(price) {BY_TIME}, last(price, true) {BY_TIME}, dense_rank() {BY_TIME} FROM hot": True,
    f"SELECT *, sum(cents) {BY_TIME}, avg(cents) {BY_TIME} FROM hot": True,
    "SELECT *, first(price, true) OVER (PARTITION BY k ORDER BY t ROWS UNBOUNDED PRECEDING) FROM hot": True,
    "SELECT *, sum(price) OVER (PARTITION BY k) FROM hot": True,
    "SELECT *, row_number() OVER (ORDER BY t) FROM hot": True,
    f"SELECT *, count(id) {BY_TIME} FROM hot JOIN range(9000) ON k = id": True,
    f"SELECT *, sum(price) {BY_TIME} FROM hot": False,
    "SELECT *, max(price) OVER (PARTITION BY k ORDER BY t ROWS 2 PRECEDING) FROM hot": False,
    f"SELECT *, ntile(2) {BY_TIME} FROM hot JOIN range(9000) ON k = id": False,
    "SELECT *, row_number() OVER (ORDER BY monotonically_increasing_id()) FROM hot": False,
    "SELECT *, count(*) OVER (PARTITION BY k ROWS UNBOUNDED PRECEDING) FROM hot": False,
    f"SELECT *, sum(cents) {BY_TIME} FROM (SELECT k, t, t / 7 AS cents, cents AS old FROM hot)": False,
    "SELECT *, rand() FROM hot FULL JOIN range(9000) ON k = id": False,
}
QUERY_JOB = f"""
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
columns = "if(id % 10 < 6, 7, id % 9000) k", "hash(id) t", "double(id) price", "CAST(id AS decimal(8, 2)) cents"
spark.range(0, 300_000, 1, 8).selectExpr(*columns).write.saveAsTable("hot")
for number, query in enumerate({list(QUERIES)}):
    for mode in ("off", "fix"):
        spark.conf.set("spark.unskew.mode", mode)
        spark.sparkContext.setJobDescription(f"{{number}} {{mode}}")
        spark.sql(query).write.format("noop").mode("overwrite").save()
for number, kind in enumerate(["parquet", "csv"], {len(QUERIES)}):
    for mode in ("off", "fix"):
        spark.conf.set("spark.unskew.mode", mode)
        spark.sparkContext.setJobDescription(f"{{number}} {{mode}}")
        spark.table("hot").repartition("k").write.format(kind).mode("overwrite").save("written")
"""


def findings_of(log):
    return run_json("diagnose", log, "--no-data")["applications"][0]["findings"]


def advice_in(findings):
    return next(finding for finding in findings if finding["data_skew"])["extension_options"]


def is_cured(findings):
    causes = [finding["cause"] for finding in findings if finding["data_skew"] or "split" in finding["cause"]]
    return causes == ["split_by_extension"]


@pytest.fixture(scope="module")
def reruns(tables, tmp_path_factory):
    """The folder of each scenario's log with the extension, and with the settings that were advised for it."""
    folder = tmp_path_factory.mktemp("reruns")
    advised = {
        name: dict(line.split()[1].split("=") for line in advice_in(findings_of(recorded(name))) if "--conf" in line)
        for name in SKEWED
    }
    submit(SCENARIO_JOB, folder, with_extension(), tables, json.dumps(advised))
    return folder


@pytest.mark.parametrize("name", SKEWED)
def test_a_recorded_scenario_is_advised_it_only_if_it_is_then_cured(name, reruns):
    assert bool(advice_in(findings_of(recorded(name)))) == is_cured(findings_of(reruns / name))


@pytest.mark.parametrize("name", ["full_join", "running_sum"])
def test_compare_tells_what_the_extension_did(name, reruns):
    comparison = run_json("compare", recorded(name), reruns / name)
    changes = {change["kind"]: change["message"] for query in comparison["queries"] for change in query["changes"]}
    assert {"skew_gone", "extension", "extension_cost"} <= changes.keys()
    assert not changes.keys() & {"new_skew", "skew_remains", "joins", "output_rows"}


@pytest.fixture(scope="module")
def queries_log(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    settings = SCALED_SETTINGS | with_extension() | logging_to(folder / "logs")
    settings |= {
        "spark.sql.autoBroadcastJoinThreshold": "-1",
        "spark.sql.shuffle.partitions": "32",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": "256k",
    }
    submit(QUERY_JOB, folder, settings)
    return folder / "logs"


@pytest.mark.parametrize(("number", "is_curable"), list(enumerate([*QUERIES.values(), True, False])))
def test_so_is_a_query_that_ran_with_it_off(number, is_curable, queries_log):
    findings = findings_of(queries_log)
    off, fix = ([each for each in findings if each["description"] == f"{number} {mode}"] for mode in ("off", "fix"))
    assert advice_in(off) == (["--conf spark.unskew.mode=fix"] if is_curable else [])
    assert is_cured(fix) == is_curable


def test_the_report_says_why_it_left_one(queries_log):
    report = " ".join(run("diagnose", queries_log, "--no-data", "--all").stdout.split())
    assert "left by unskew's extension: the window by k needs whole keys: ntile cannot be computed in ranges" in report

"""Whether `diagnose` advises the extension, against what the extension then does with the same job."""

import pytest

from command import run
from findings import advice_in, findings_of, is_cured
from packages import with_extension
from scenarios.session import SCALED_SETTINGS, logging_to
from servers import submit

BY_TIME = "OVER (PARTITION BY k ORDER BY t)"
QUERIES = {
    f"SELECT *, lag(price) {BY_TIME}, last(price, true) {BY_TIME}, dense_rank() {BY_TIME} FROM hot": True,
    f"SELECT *, sum(cents) {BY_TIME}, avg(cents) {BY_TIME} FROM hot": True,
    "SELECT *, first(price, true) OVER (PARTITION BY k ORDER BY t ROWS UNBOUNDED PRECEDING) FROM hot": True,
    "SELECT *, sum(price) OVER (PARTITION BY k) FROM hot": True,
    "SELECT *, row_number() OVER (ORDER BY t) FROM hot": True,
    f"SELECT *, count(id) {BY_TIME} FROM hot JOIN range(9000) ON k = id": True,
    f"SELECT *, sum(price) {BY_TIME}, ntile(2) {BY_TIME} FROM hot": True,
    "SELECT *, max(price) OVER (PARTITION BY k ORDER BY t ROWS 2 PRECEDING) FROM hot": True,
    f"SELECT *, mode(t % 2) {BY_TIME} FROM hot JOIN range(9000) ON k = id": False,
    f"SELECT k, avg(a) FROM (SELECT k, avg(cents) {BY_TIME} a FROM hot) GROUP BY k": True,
    f"SELECT *, sum(n) {BY_TIME} FROM (SELECT k, t, count(*) n FROM hot GROUP BY k, t)": True,
    f"SELECT *, lead(t) {BY_TIME} FROM (SELECT *, row_number() OVER (PARTITION BY t ORDER BY price) FROM hot)": True,
    "SELECT k, collect_list(md5(string(t))) FROM hot GROUP BY k": False,
    "SELECT * FROM hot ORDER BY k": True,
    "SELECT * FROM (SELECT /*+ REPARTITION(k) */ * FROM hot) FULL JOIN range(9000) ON k = id": True,
    "SELECT *, rand() FROM (SELECT * FROM hot ORDER BY k)": False,
    "SELECT *, row_number() OVER (ORDER BY rand()) FROM hot": False,
    "SELECT *, count(*) OVER (PARTITION BY k ROWS UNBOUNDED PRECEDING) FROM hot": False,
    "SELECT *, rand() FROM hot FULL JOIN range(9000) ON k = id": False,
}
WRITES = {
    "hot.repartition('k').write": True,
    "hot.repartition('k').write.format('csv')": False,
    "hot.repartition(32, 'k').write": False,
    "hot.repartitionByRange('k').write": False,
    "hot.repartition('k').join(spark.range(9000).selectExpr('id k', '0 p'), 'k', 'left').write.partitionBy('p')": False,
}
JOIN = "SELECT * FROM hot FULL JOIN range(9000) ON k = id"
WINDOW = f"SELECT *, sum(cents) {BY_TIME} FROM hot"
PAYOFFS = {(JOIN, 2): False, (JOIN, 8): True, (WINDOW, 1): False, (WINDOW, 2): True}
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
hot = spark.table("hot")
for number, write in enumerate({list(WRITES)}, {len(QUERIES)}):
    for mode in ("off", "fix"):
        spark.conf.set("spark.unskew.mode", mode)
        spark.sparkContext.setJobDescription(f"{{number}} {{mode}}")
        eval(write).mode("overwrite").save("written")
spark.conf.set("spark.unskew.mode", "observe")
spark.sparkContext.setJobDescription("observed")
counts = spark.sql("SELECT *, sum(n) {BY_TIME} FROM (SELECT k, t, count(*) n FROM hot GROUP BY k, t)")
counts.write.format("noop").mode("overwrite").save()
spark.conf.set("spark.unskew.mode", "off")
cached = spark.table("hot").repartition("k").persist()
for name in ("fills a cache", "reads a cache"):
    spark.sparkContext.setJobDescription(name)
    cached.write.mode("overwrite").parquet("written")
for number, (query, slots) in enumerate({list(PAYOFFS)}):
    spark.conf.set("spark.unskew.slots", slots)
    for mode in ("off", "fix"):
        spark.conf.set("spark.unskew.mode", mode)
        spark.sparkContext.setJobDescription(f"payoff {{number}} {{mode}}")
        spark.sql(query).write.format("noop").mode("overwrite").save()
"""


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


@pytest.fixture(scope="module")
def findings(queries_log):
    return findings_of(queries_log)


def off_and_on(findings, name):
    return ([each for each in findings if each["description"] == f"{name} {mode}"] for mode in ("off", "fix"))


@pytest.mark.parametrize(("number", "is_curable"), list(enumerate([*QUERIES.values(), *WRITES.values()])))
def test_a_query_is_advised_it_only_if_it_is_then_cured(number, is_curable, findings):
    off, fix = off_and_on(findings, number)
    assert advice_in(off) == (["--conf spark.unskew.mode=fix"] if is_curable else [])
    assert is_cured(fix) == is_curable


@pytest.mark.parametrize(("number", "pays"), list(enumerate(PAYOFFS.values())))
def test_and_only_on_slots_where_a_cut_pays(number, pays, findings):
    off, fix = off_and_on(findings, f"payoff {number}")
    assert (bool(advice_in(off)), is_cured(fix)) == (pays, pays)
    assert [each["extension"]["code"] for each in fix if each["data_skew"]] == ([] if pays else ["no_gain"])


def test_what_it_observed_outweighs_the_plan(findings):
    (observed,) = (each for each in findings if each["description"] == "observed" and each["data_skew"])
    assert (observed["extension"]["verdict"], advice_in([observed])) == ("would_cure", ["--conf spark.unskew.mode=fix"])


def test_a_cached_repartition_is_promised_no_cure_and_its_readers_are_not_blamed_for_it(findings):
    (fill,) = (
        each
        for each in findings
        if each["description"] == "fills a cache" and each["data_skew"] and each["key_columns"]
    )
    assert advice_in([fill]) == []
    assert fill["suggestion"]["settings"] == ["spark.sql.optimizer.canChangeCachedPlanOutputPartitioning=true"]
    assert not any(each["key_columns"] for each in findings if each["description"] == "reads a cache")
    assert all(" rows, " in each["evidence"] for each in findings if each["cause"] == "uneven_input")


def test_the_report_says_why_it_skipped_one(queries_log):
    report = " ".join(run("diagnose", queries_log, "--no-data", "--all").stdout.split())
    assert "extension skipped it: the window by k needs whole keys: a running mode would give other estimates" in report

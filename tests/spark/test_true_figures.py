"""Reports whose figures and advice are checked against the job that they describe."""

import functools
import re

import pytest
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from command import run, run_json
from scenarios.measure import last_query
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to

SETTINGS = SCALED_SETTINGS | {"spark.sql.shuffle.partitions": "61", "spark.sql.autoBroadcastJoinThreshold": "-1"}
USER = "CASE WHEN id % 10 < 3 THEN NULL WHEN id % 10 < 5 THEN 'bot' ELSE string(pmod(hash(id, 1), 20000)) END user"
TABLES = {
    "events": (500_000, 8, ["id", USER, "int(id % 997) product", "md5(string(id)) url"]),
    "users": (20_001, 2, ["if(id = 20000, 'bot', string(id)) user", "id name"]),
    "loads": (100_000, 4, ["pmod(xxhash64(id, 1), 50) region", "id hour", "pmod(xxhash64(id, 3), 100000) amount"]),
    "counties": (500, 1, ["if(id < 250, 0, 1 + id % 49) region", "id county"]),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    with local_spark("tables", {}) as spark:
        for name, (rows, files, columns) in TABLES.items():
            spark.range(0, rows, 1, files).selectExpr(*columns).write.parquet(str(folder / name))
    return folder


def logged(root, folder, job):
    """Runs the job's query, and returns the first skew in its log."""
    with local_spark("job", SETTINGS | logging_to(folder)) as spark:
        tables = {name: spark.read.parquet(str(root / name)) for name in TABLES}
        if (rows := job(spark=spark, **tables)) is not None:
            rows.write.format("noop").mode("overwrite").save()
    return next(
        (each for each in run_json("diagnose", folder)["applications"][0]["findings"] if each["data_skew"]), None
    )


def test_the_forecast_allows_for_a_second_hot_key_behind_a_filter(root, tmp_path):
    def halved(events):
        events.sparkSession.conf.set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "256k")
        return events.where("hash(id) % 2 = 0")

    def fixed(events, **others):
        names = {"events": halved(events), **others}
        exec(fix["code"], names)
        return names["result"]

    fix = logged(root, tmp_path / "a", lambda events, users, **_: halved(events).join(users, "user", "full"))["fix"]
    assert fix["name"] != "none"
    logged(root, tmp_path / "b", fixed)
    largest = max(task.read_rows or task.scanned_rows for task in last_query(tmp_path / "b").stages[-1].tasks)
    assert fix["largest_task_rows"] / 1.5 <= largest <= 1.5 * fix["largest_task_rows"]


@pytest.mark.parametrize("others", [[8], [1] * 5])
def test_a_scan_of_one_task_stalls_a_union(others, root, tmp_path):
    def job(spark, **_):
        spark.conf.set("spark.sql.unionOutputPartitioning", "false")  # Or Spark 4.1 runs such parts in one task.
        parts = [spark.range(0, 200_000, 1, 1), *(spark.range(0, 1_000 * tasks, 1, tasks) for tasks in others)]
        pause = "if(id = 199999, reflect('java.lang.Thread', 'sleep', 5000L), '')"
        return functools.reduce(DataFrame.union, parts).selectExpr(pause)

    finding = logged(root, tmp_path, job)
    assert (finding["cause"], finding["evidence"]) == ("uneven_input", "task 0 read 200.0k rows, 200x the typical 1.0k")


def test_a_list_beside_a_distinct_count_has_all_of_its_values(root, tmp_path):
    aggregates = "collect_list(url)", "count(DISTINCT product)"
    finding = logged(root, tmp_path, lambda events, **_: events.groupBy("user").agg(*map(F.expr, aggregates)))
    assert "the hot key's 150.0k values" in finding["fix"]["reason"]


def test_a_join_that_multiplies_in_one_of_three_tasks(root, tmp_path):
    def job(spark, loads, counties, **_):
        spark.conf.set("spark.sql.adaptive.coalescePartitions.minPartitionNum", 2)
        return loads.join(counties, "region")

    finding = logged(root, tmp_path, job)
    assert (finding["cause"], finding["hot_keys"][0]["values"]) == ("join_explosion", ["0"])


def test_a_table_made_by_sql_gets_sql_with_names_that_it_explains(root, tmp_path):
    def job(spark, events, **_):
        events.createOrReplaceTempView("events")
        query = """SELECT user, url, id / sum(id) OVER (PARTITION BY user) share
            FROM events JOIN range(999) p(product) USING (product)"""
        spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "1m")
        spark.sql(f"CREATE TABLE shares USING parquet LOCATION '{tmp_path / 'shares'}' AS {query}")

    logged(root, tmp_path / "log", job)
    report = " ".join(run("diagnose", tmp_path / "log").stdout.split())
    assert "sum(id) AS sum_id" in report
    assert "_we0" not in report
    assert "pyspark" not in report


@pytest.mark.parametrize(
    ("key", "asked_for", "query"),
    [
        ("user", 0, "SELECT url, stddev(product) OVER (PARTITION BY user) z FROM events"),
        ("visitor.name", 1, "SELECT url, max(abs(product)) OVER (PARTITION BY visitor.name) z FROM visits"),
        ("visitor.name", 0, "SELECT url, name FROM visits FULL JOIN users ON visitor.name = user"),
    ],
)
def test_code_needs_no_column_of_sparks_own_that_the_report_does_not_ask_for(key, asked_for, query, root, tmp_path):
    def tables_of(spark):
        return {path.name: spark.read.parquet(str(path)) for path in (*root.iterdir(), tmp_path / "visits")}

    def job(spark, events, **_):
        visits = events.selectExpr("url", "product", "named_struct('name', user, 'id', id) visitor")
        visits.write.parquet(str(tmp_path / "visits"))
        for name, table in tables_of(spark).items():
            table.createTempView(name)
        return spark.sql(query)

    finding = logged(root, tmp_path / "log", job)
    report = " ".join(run("diagnose", tmp_path / "log").stdout.split())
    columns = dict(re.findall(r"(\S+) is Spark's own name for (\S+): first add", report))
    assert (finding["key_columns"], len(columns)) == ([key], asked_for)
    with local_spark("fixed", SETTINGS) as spark:
        names = tables_of(spark)
        names["visits"] = names["visits"].withColumns({name: F.expr(sql) for name, sql in columns.items()})
        exec(finding["fix"]["code"], names)
        assert names["result"].select("url").dropna().count() == TABLES["events"][0]


def test_printed_sql_suits_a_table_of_which_the_query_reads_some_columns(root, tmp_path):
    query = "SELECT url, user, max(abs(product)) OVER (PARTITION BY user) z FROM events"

    def job(spark, events, **_):
        events.createTempView("events")
        return spark.sql(query)

    logged(root, tmp_path, job)
    printed = run("diagnose", tmp_path, "--emit", "sql").stdout
    assert "UNION ALL" in printed
    with local_spark("fixed", SETTINGS) as spark:
        expected = job(spark, spark.read.parquet(str(root / "events")))
        totals = [rows.selectExpr("sum(hash(url, user, z))").first() for rows in (expected, spark.sql(printed))]
    assert totals[0] == totals[1]


def test_a_literal_is_not_pasted_from_the_plan_nor_a_users_column_taken_for_sparks(root, tmp_path):
    def job(events, **_):
        columns = "upper(url) _extract_url", "user", "url"
        return events.selectExpr(*columns).selectExpr("_extract_url", "max(hash(url)) OVER (PARTITION BY user) z")

    logged(root, tmp_path, job)
    printed = run("diagnose", tmp_path, "--emit", "sql")
    assert "_extract_url" in printed.stdout
    assert "max(_w0)" in printed.stdout
    assert "_w0 is Spark's own name for hash(url, …): first add" in " ".join(printed.stderr.split())


def test_a_fix_that_replaces_a_repartition_says_to_keep_its_sort(root, tmp_path):
    logged(root, tmp_path, lambda events, **_: events.repartition("user").sortWithinPartitions("user", "id"))
    assert "keep the sortWithinPartitions or SORT BY on user, id" in " ".join(run("diagnose", tmp_path).stdout.split())


def test_a_result_may_take_its_columns_name(root, tmp_path):
    column = "last(product, true) OVER (PARTITION BY user ORDER BY id ROWS UNBOUNDED PRECEDING) product"
    logged(root, tmp_path, lambda events, **_: events.selectExpr("url", column))
    for options in ([], ["--no-data"]):
        report = " ".join(run("diagnose", tmp_path, *options).stdout.split())
        assert "there is " not in report
        assert "filter the hot key out" not in report.partition("change the result")[0]


def test_a_window_whose_frame_no_code_can_repeat_gets_no_code(root, tmp_path):
    columns = "url", "sum(id) OVER (PARTITION BY user ORDER BY id ROWS 2 PRECEDING) total"
    fix = logged(root, tmp_path, lambda events, **_: events.selectExpr(*columns))["fix"]
    assert (fix["name"], fix["code"]) == ("none", None)


def test_a_hot_bucket_is_named_and_its_setting_lets_aqe_split_it(root, tmp_path):
    def job(spark, users, settings=(), **_):
        sizes = "spark.sql.files.maxPartitionBytes=1m", "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes=2m"
        for setting in (*sizes, *settings):
            spark.conf.set(*setting.split("="))
        spark.sql(f"""CREATE TABLE bucketed (id long, user string, url string) USING parquet
            CLUSTERED BY (user) INTO 61 BUCKETS LOCATION '{tmp_path / "table"}'""")
        return spark.table("bucketed").join(users, "user", "left")

    with local_spark("table", {}) as spark:
        events = spark.read.parquet(str(root / "events")).drop("product").repartition(61, "user")
        writer = events.write.option("parquet.block.size", 256_000).bucketBy(61, "user")
        writer.saveAsTable("made", path=str(tmp_path / "table"))
    finding = logged(root, tmp_path / "a", job)
    assert (finding["cause"], finding["operator"], finding["key_columns"]) == ("uneven_input", "join", ["user"])
    logged(root, tmp_path / "b", functools.partial(job, settings=finding["suggestion"]["settings"]))
    before, after = (
        max(task.read_rows + task.scanned_rows for task in last_query(tmp_path / when).tasks) for when in "ab"
    )
    assert 1.5 * after <= before

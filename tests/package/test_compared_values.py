"""Keys that Spark compares only after a cast, padding or a collation, and names in a case-sensitive session."""

import pytest
from pyspark.sql import Window
from pyspark.sql import functions as F

import unskew
from same_rows import assert_same

pytestmark = pytest.mark.filterwarnings("error::unskew.UnskewWarning")


def keyed(spark, hot, cold, rows=6000):
    return spark.range(0, rows, 1, 4).selectExpr("id", f"if(id % 10 < 9, {hot}, {cold}) AS k")


def check_join(left, right, how, expected, **options):
    options["keep_references"] = False
    assert unskew.plan(unskew.join, left, right, "k", how, **options).best.name == expected
    assert_same(left.join(right, "k", how), unskew.join(left, right, "k", how, **options))


@pytest.mark.parametrize(("how", "remedy"), [("inner", "salt"), ("full", "two_pass")])
def test_a_wall_clock_time_that_the_zone_skips(spark, setting, how, remedy):
    with setting("spark.sql.session.timeZone", "America/New_York"):
        left = keyed(spark, "TIMESTAMP_NTZ '2024-03-10 02:30:00'", "CAST(timestamp_seconds(id) AS timestamp_ntz)")
        right = spark.range(3).selectExpr("id AS n", "timestamp_seconds(1710055800 + id) AS k")
        assert left.join(right, "k").count() == 5400
        check_join(left, right, how, remedy)


@pytest.mark.parametrize("order", [(), "k"])
def test_a_cast_in_an_earlier_step(spark, setting, order):
    with setting("spark.sql.session.timeZone", "America/New_York"):
        clock = "TIMESTAMP_NTZ '2024-03-10 02:00:00' + make_dt_interval(0, 0, {})"
        minutes = "id % 120" if order else "id % 2 * 60"
        stored = spark.range(0, 6000, 1, 4).selectExpr("id", "0 AS g", f"{clock.format(minutes)} AS k").repartition(2)
        rows = stored.withColumn("k", F.col("k").cast("timestamp"))
        by = "g" if order else "k"
        window = Window.partitionBy(by).orderBy(order) if order else Window.partitionBy(by)
        remedy = "order_ranges" if order else "join_back"
        result = unskew.window(rows, by, "count(id) AS n", order=order, remedy=remedy)
        assert_same(rows.withColumn("n", F.count("id").over(window)), result)


@pytest.fixture(scope="module")
def padded(spark):
    def table(kind, rows):
        name = f"{kind.replace('(', '').replace(')', '')}_{rows}"
        spark.sql(f"CREATE TABLE IF NOT EXISTS {name} (id{rows} bigint, k {kind}) USING parquet")
        keyed(spark, "'ab'", "string(id)", rows).write.insertInto(name, overwrite=True)
        return spark.table(name)

    yield table
    for table in spark.catalog.listTables():
        spark.sql(f"DROP TABLE {table.name}")


def test_char_against_string(spark, padded):
    check_join(keyed(spark, "'ab   '", "'ab'"), padded("char(5)", 3), "left", "salt")
    options = {"remedy": "salt", "hot_keys": ["ab"], "hot_side": "left"}
    check_join(padded("char(5)", 6000), keyed(spark, "'ab   '", "'ab'", 3), "inner", "salt", **options)


@pytest.mark.parametrize("how", ["right", "full"])
def test_the_result_has_the_padding_of_the_side_that_spark_takes(padded, how):
    hot, other = padded("char(5)", 6000), padded("char(8)", 3)
    check_join(*((hot, other) if how == "right" else (other, hot)), how, "two_pass")


def test_distinct_values_under_a_collation(spark):
    if spark.version < "4":
        pytest.skip("Spark 3 has no collations")
    rows = keyed(spark, "0", "id").withColumn(
        "s", F.expr("concat(if(id % 7 < 3, 'a', 'A'), id % 23) COLLATE UTF8_LCASE")
    )
    result = unskew.aggregate(rows, "k", "count(DISTINCT s) AS n", remedy="two_stage")
    assert result.where("k = 0").first().n == 23


def test_sums_whose_parts_would_overflow(spark, setting):
    signed = "if(id % 2 = 0, 9000000000000000000, -9000000000000000000)"
    rows = spark.range(0, 6000, 1, 1).selectExpr("id", "0 AS k", f"{signed} AS v")
    with setting("spark.sql.ansi.enabled", "true"):
        assert unskew.aggregate(rows, "k", "sum(v) AS total", remedy="two_stage").first().total == 0
        shifted = rows.withColumn("v", F.expr("9000000000000000000 * (if(id % 4 IN (0, 3), -1, 1))"))
        expected = shifted.withColumn("total", F.sum("v").over(Window.partitionBy("k").orderBy("id")))
        assert_same(expected, unskew.window(shifted, "k", "sum(v) AS total", order="id", remedy="order_ranges"))


def test_names_that_differ_only_in_case(spark, setting):
    with setting("spark.sql.caseSensitive", "true"):
        rows = keyed(spark, "0", "id").selectExpr("k", "id AS t", "-id AS T", "1.5BD AS v", "id / 7 AS V")
        assert unskew.dedup(rows, "k", "T").where("k = 0").first()["t"] == 5998
        result = unskew.aggregate(rows, "k", "avg(V) AS mean", remedy="two_stage")
        assert unskew.verify(rows.groupBy("k").agg(F.avg("V").alias("mean")), result, tolerance=1e-9)
        running = rows.withColumn("K", F.count("*").over(Window.partitionBy("k").orderBy("T")))
        assert_same(running, unskew.window(rows, "k", "count(*) AS K", order="T"))
        with pytest.raises(unskew.UnskewError, match="no single column 'K'"):
            unskew.repartition(rows, "K")

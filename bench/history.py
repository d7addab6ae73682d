"""What a second application gains from the first, on waiting slots at Spark's default thresholds."""

import os
import shutil
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median

from pyspark.sql import DataFrame, SparkSession

from bench.skew.measure import fingerprint_of
from bench.slots.cluster import TUNED, wait_for_each_row, waiting_slots
from bench.timing import report
from packages import with_extension
from scenarios.session import SCALED_SETTINGS

MICROS_PER_ROW, FILES = 400, 32
EVEN_DAY = 9
# Each gives about 250,000 rows, of which 100,000 are one key's or one file's. The day decides which.
QUERIES = {
    "a hot key": "SELECT id, wait(id, code) v FROM orders JOIN customers USING (customer) WHERE {}",
    "uneven arrays": "SELECT id, wait(id, line) v FROM baskets LATERAL VIEW explode(lines) AS line WHERE {}",
    "an exploding join": "SELECT a.id, wait(a.id, b.id) v FROM people a JOIN people b USING (name, day) WHERE {}",
    "a broadcast join": "SELECT /*+ BROADCAST(parts) */ id, wait(id, part) v FROM kits JOIN parts USING (kit) WHERE {}",
}


def _tables(day: int) -> dict[str, tuple[int, str]]:
    def either(skewed: str, even: str) -> str:
        return even if day == EVEN_DAY else skewed

    is_hot_file = f"spark_partition_id() = {7 * day}"
    return {
        "orders": (250_000, either(f"if(id % 5 < 2, {day}, id % 20000)", "id % 20000") + " customer"),
        "baskets": (32_000, f"array_repeat(1L, {either(f'if({is_hot_file}, 100, 5)', '8')}) lines"),
        "people": (
            150_000 if day != EVEN_DAY else 250_000,
            f"md5(string({either(f'if(id % 470 = 0, -{day}, id)', 'id')})) name",
        ),
        "kits": (160_000, either(f"if({is_hot_file}, 0, 1 + id % 99)", "if(id % 32 = 0, 0, 1 + id % 99)") + " kit"),
    }


def _write_tables(spark: SparkSession, work: Path) -> None:
    for day in (1, 2, 3, EVEN_DAY):
        for name, (rows, column) in _tables(day).items():
            table = spark.range(0, rows, 1, FILES).selectExpr("id", column, f"DATE '2026-03-0{day}' day")
            table.write.parquet(str(work / f"2026-03-0{day}" / name), "overwrite")
    spark.range(20_000).selectExpr("id customer", "-id code").write.parquet(str(work / "customers"), "overwrite")
    parts = spark.range(119).selectExpr("if(id < 100, id, 0) kit", "id part")
    parts.coalesce(1).write.parquet(str(work / "parts"), "overwrite")


def _query(spark: SparkSession, work: Path, text: str, day: int) -> DataFrame:
    for table in [*(work / f"2026-03-0{day}").iterdir(), work / "customers", work / "parts"]:
        if table.name in text:
            spark.read.parquet(str(table)).createOrReplaceTempView(table.name)
    return spark.sql(text.format(f"day = DATE '2026-03-0{day}'"))


def _night(work: Path, text: str, day: int, settings: Mapping[str, str], micros: int) -> tuple[float, str]:
    """Its seconds, and the fingerprint of its rows."""
    with waiting_slots("history", work, with_extension() | dict(settings)) as spark:
        wait_for_each_row(spark, micros)
        rows = _query(spark, work, text, day)
        start = time.perf_counter()
        rows.write.parquet(str(work / "out"), "overwrite")
        return time.perf_counter() - start, str(fingerprint_of(spark.read.parquet(str(work / "out"))))


def _targets(name: str, seconds: dict[str, float]) -> Iterator[bool]:
    print(f"\n{name}: " + ", ".join(f"{way} {taken:.1f} s" for way, taken in seconds.items()))
    yield report("faster than tuned Spark", seconds["tuned Spark"] / seconds["taught"], "x", at_least=4)
    yield report("time over that on even data", seconds["taught"] / seconds["even data"], "x", at_most=1.5)


def _nights(work: Path, name: str) -> Iterator[bool]:
    shutil.rmtree(work / "lessons", ignore_errors=True)
    learns, plain = {"spark.unskew.history": str(work / "lessons")}, {"spark.unskew.mode": "off"}
    _night(work, QUERIES[name], 1, plain, 0)  # Compiles its code.
    ways = {
        "first": (1, learns),
        "taught": (2, learns),
        "tuned Spark": (2, plain | TUNED),
        "even data": (EVEN_DAY, plain),
    }
    runs = {way: _night(work, QUERIES[name], day, settings, MICROS_PER_ROW) for way, (day, settings) in ways.items()}
    if runs["taught"][1] != runs["tuned Spark"][1]:
        raise AssertionError(f"{name}: the rows differ")
    yield from _targets(name, {way: seconds for way, (seconds, _) in runs.items()})


def _batches(work: Path, days: list[int], settings: Mapping[str, str]) -> list[float]:
    seconds = []

    def write(batch: DataFrame, _: int) -> None:
        start = time.perf_counter()
        joined = batch.join(batch.sparkSession.read.parquet(str(work / "customers")), "customer")
        joined.selectExpr("id", "wait(id, code) v").write.parquet(str(work / "out"), "overwrite")
        seconds.append(time.perf_counter() - start)

    for folder in ("arrivals", "checkpoint"):
        shutil.rmtree(work / folder, ignore_errors=True)
    (work / "arrivals").mkdir()
    with waiting_slots("stream", work, with_extension() | dict(settings)) as spark:
        wait_for_each_row(spark, MICROS_PER_ROW)
        for day in days:
            for file in (work / f"2026-03-0{day}" / "orders").glob("*.parquet"):
                os.utime(shutil.copy(file, work / "arrivals"), (time.time() + day,) * 2)
        arrivals = spark.readStream.schema("id long, customer long").option("maxFilesPerTrigger", FILES)
        stream = arrivals.parquet(str(work / "arrivals")).writeStream.foreachBatch(write).trigger(availableNow=True)
        stream.option("checkpointLocation", str(work / "checkpoint")).start().awaitTermination()
    return seconds


def _stream(work: Path) -> Iterator[bool]:
    first, _, third = _batches(work, [1, 2, 3], {"spark.unskew.history": ""})
    plain = {"spark.unskew.mode": "off"}
    (tuned,), (even,) = _batches(work, [3], plain | TUNED), _batches(work, [EVEN_DAY], plain)
    yield from _targets("a stream", {"first": first, "taught": third, "tuned Spark": tuned, "even data": even})


def _was_cut(rows: DataFrame) -> bool:
    return "Unskew" in rows._jdf.queryExecution().executedPlan().toString()


def _even_job(work: Path) -> Iterator[bool]:
    shutil.rmtree(work / "lessons", ignore_errors=True)
    seconds: dict[str, list[float]] = {"fix": [], "off": []}
    plans = set()
    for run in range(10):
        for mode, taken in sorted(seconds.items(), reverse=run % 2 == 0):
            settings = {"spark.unskew.history": str(work / "lessons"), "spark.unskew.mode": mode}
            with waiting_slots("even", work, with_extension() | settings) as spark:
                wait_for_each_row(spark, MICROS_PER_ROW // 4)
                rows = _query(spark, work, QUERIES["a hot key"], EVEN_DAY).selectExpr("sum(v)")
                start = time.perf_counter()
                rows.collect()
                taken.append(time.perf_counter() - start)
                plans.add(_was_cut(rows))
    print("\nan even job:")
    for mode, taken in seconds.items():
        print(f"  mode={mode}: median {median(taken):.2f} s of", *(f"{each:.2f}" for each in taken))
    yield report("runs that were cut", float(True in plans), "", at_most=0)
    yield report("time over Spark's", median(seconds["fix"]) / median(seconds["off"]), "x", at_most=1.02)


def _losing_cut(work: Path) -> Iterator[bool]:
    """It is told of 32 slots, and has two."""
    shutil.rmtree(work / "lessons", ignore_errors=True)
    settings = SCALED_SETTINGS | {"spark.master": "local[2]", "spark.unskew.history": str(work / "lessons")}
    text = "SELECT sum(v) FROM (SELECT max(id) OVER (ORDER BY id ROWS 1 PRECEDING) v FROM range(0, 3000000, 1, 8))"

    def timed(mode: str) -> tuple[float, bool]:
        with waiting_slots("losing", work, with_extension() | settings | {"spark.unskew.mode": mode}) as spark:
            rows, start = spark.sql(text), time.perf_counter()
            rows.collect()
            return time.perf_counter() - start, _was_cut(rows)

    plain = [timed("off")[0] for _ in range(2)][-1]
    runs = [timed("fix") for _ in range(5)]
    print(f"\na losing cut: {plain:.1f} s without the extension")
    print("then " + ", ".join(f"{seconds:.1f} s {'cut' if is_cut else 'uncut'}" for seconds, is_cut in runs))
    yield report("runs that were cut", sum(is_cut for _, is_cut in runs), "", at_least=1, at_most=2)


def run(work: Path) -> list[bool]:
    """CASES keeps those whose names contain one of its words."""
    work = work / "history"
    if not (work / "parts").exists():
        with waiting_slots("tables", work, with_extension()) as spark:
            _write_tables(spark, work)
    cases = {name: _nights(work, name) for name in QUERIES} | {
        "a stream": _stream(work),
        "an even job": _even_job(work),
        "a losing cut": _losing_cut(work),
    }
    words = os.environ.get("CASES", "").split(",")
    return [met for name, case in cases.items() if any(word in name for word in words) for met in case]

"""Skewed writes and MERGEs on real Spark, as written: with AQE alone, and with the extension."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bench.skew.cases import SETTINGS
from bench.skew.measure import REPLAY_CORES, RUNS, SESSION, fingerprint_of, replay_seconds_of
from bench.timing import report
from packages import DELTA, DELTA_SETTINGS, fetching
from scenarios.measure import queries
from scenarios.session import local_spark, logging_to
from scenarios.tables import Tables, write_tables

ROWS = 8_000_000
HOT = "US"
MODES = {"AQE on": "off", "extension": "fix"}


@dataclass(frozen=True)
class Write:
    name: str
    format: str
    run: Callable[[DataFrame, Path], object]
    starts_with: str | None = None
    """The orders that the table has beforehand."""


def _merge(changes: DataFrame, table: Path) -> None:
    changes.createOrReplaceTempView("changes")
    changes.sparkSession.sql(f"""
        MERGE INTO delta.`{table}` t USING changes s ON t.order_id = s.merge_key
        WHEN MATCHED THEN UPDATE SET placed_at = NULL
        WHEN NOT MATCHED THEN INSERT (order_id, country, amount, placed_at)
                              VALUES (s.order_id, s.country, s.amount, s.placed_at)""")


def _staged_versions(orders: DataFrame) -> DataFrame:
    """A changed row closes its old version by its key, and comes again with a NULL key, to be inserted."""
    closing = orders.where("order_id % 8 = 0").withColumn("merge_key", F.col("order_id"))
    return closing.union(orders.withColumn("merge_key", F.lit(None)))


WRITES = [
    Write(
        "partitioned Parquet write",
        "parquet",
        lambda orders, table: orders.repartition("country").write.partitionBy("country").parquet(str(table)),
    ),
    Write(
        "Delta MERGE",
        "delta",
        lambda orders, table: _merge(orders.withColumn("merge_key", F.col("order_id")), table),
        "order_id % 8 = 0",
    ),
    Write("SCD2 MERGE", "delta", lambda orders, table: _merge(_staged_versions(orders), table), "order_id % 8 = 0"),
]


def _files_by_country(table: DataFrame) -> Counter[str]:
    return Counter(path.split("country=")[1].split("/")[0] for path in table.inputFiles())


def _measure(write: Write, work: Path, settings: dict[str, str]) -> Iterator[bool]:
    table, logs = work / "table", work / "logs"
    shutil.rmtree(logs, ignore_errors=True)
    seconds: dict[str, list[float]] = {way: [] for way in MODES}
    contents, files = set(), {}
    with local_spark(write.name, settings | logging_to(logs)) as spark:
        orders = Tables(spark, work / "tables").orders("country")
        for turn in range(RUNS):
            for way in sorted(MODES, reverse=turn % 2 == 1):
                shutil.rmtree(table, ignore_errors=True)
                folder = table / f"{way} {turn}".replace(" ", "_")
                if write.starts_with:
                    orders.where(write.starts_with).write.format("delta").partitionBy("country").save(str(folder))
                spark.conf.set("spark.unskew.mode", MODES[way])
                spark.sparkContext.setLocalProperty("way", f"{way} {turn}")
                start = time.perf_counter()
                write.run(orders, folder)
                seconds[way].append(time.perf_counter() - start)
                spark.sparkContext.setLocalProperty("way", "checking")
                written = spark.read.format(write.format).load(str(folder))
                contents.add(str(fingerprint_of(written)))
                files[way] = _files_by_country(written)
    if len(contents) > 1:
        raise AssertionError(f"{write.name}: the tables differ")

    ran = queries(logs, "way")
    print(f"\n{write.name:<28}largest task  hot files  other files  wall time  replay on {REPLAY_CORES} cores")
    for way in MODES:
        replay = median(replay_seconds_of(ran[f"{way} {turn}"]) for turn in range(RUNS))
        hot_files = files[way][HOT]
        print(
            f"  {way:<26}{ran[f'{way} 0'].largest_rows:12,}{hot_files:11}{files[way].total() - hot_files:13}"
            f"{median(seconds[way]):9.1f} s{replay:18.1f} s"
        )
    smaller = ran["AQE on 0"].largest_rows / ran["extension 0"].largest_rows
    yield report("largest task smaller than AQE's", smaller, "x", at_least=8)
    more_files = (files["extension"] - files["AQE on"]).keys() - {HOT}
    yield report("other partitions with more files", len(more_files), "", at_most=0)


def run(work: Path) -> list[bool]:
    if not DELTA:
        raise SystemExit("Delta has no release for this Spark")
    work = work / "writes"
    work.mkdir(parents=True, exist_ok=True)
    extensions = ",".join(each["spark.sql.extensions"] for each in (DELTA_SETTINGS, SESSION))
    settings = SETTINGS | DELTA_SETTINGS | SESSION | {"spark.sql.extensions": extensions}
    settings |= fetching(work, DELTA) | {"spark.unskew.slots": str(REPLAY_CORES)}
    with local_spark("tables", settings) as spark:
        shutil.rmtree(work / "tables", ignore_errors=True)
        write_tables(spark, work / "tables", ROWS)
    return [met for write in WRITES for met in _measure(write, work, settings)]

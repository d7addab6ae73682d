"""Runs one case in each way, and reads what happened from Spark's event log."""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from bench.skew.cases import Case
from scenarios.measure import Query, queries
from scenarios.session import local_spark, logging_to
from scenarios.tables import Tables

WAYS = ("AQE off", "AQE on", "textbook", "unskew")
REPLAY_CORES = 64


@dataclass(frozen=True)
class Result:
    same_rows: bool
    largest_rows: int
    """Read from a shuffle or, of an exploding join, put out."""
    largest_bytes: int
    shuffle_bytes: int
    seconds: float
    planning_seconds: float
    """The part of `seconds` before the query started, which holds unskew's profiling."""
    planning_tasks: int
    replay_seconds: float
    planning_replay_seconds: float


def _fingerprint(rows: DataFrame) -> tuple[object, ...]:
    """It is also the action that runs the query. The flags tell a NULL in one column from a NULL in another."""
    columns = [rows[name] for name in rows.columns]
    hashes = rows.select(F.xxhash64(*columns, *(column.isNull() for column in columns)).alias("hash"))
    (totals,) = hashes.agg(F.count("*"), F.sum(F.shiftright("hash", 32)), F.bit_xor("hash")).collect()
    return (rows.dtypes, *totals)


def _replay_seconds(query: Query) -> float:
    return sum(stage.replay_milliseconds(REPLAY_CORES) for stage in query.stages) / 1000


def measure(case: Case, tables: Path, logs: Path) -> dict[str, Result]:
    shutil.rmtree(logs, ignore_errors=True)
    runs = {}
    with local_spark(case.name, {**case.settings, **logging_to(logs), "spark.driver.memory": "6g"}) as spark:
        for way, query in zip(WAYS, (case.plain, case.plain, case.textbook, case.fixed), strict=True):
            spark.conf.set("spark.sql.adaptive.enabled", way != "AQE off")
            start = time.perf_counter()
            spark.sparkContext.setLocalProperty("way", f"{way} planning")
            rows = query(Tables(spark, tables))
            planned = time.perf_counter()
            spark.sparkContext.setLocalProperty("way", way)
            runs[way] = _fingerprint(rows), time.perf_counter() - start, planned - start

    ran = queries(logs, "way")
    results = {}
    for way, (fingerprint, seconds, planning_seconds) in runs.items():
        main, planning = ran[way], ran.get(f"{way} planning", Query([]))
        results[way] = Result(
            same_rows=fingerprint == runs["AQE off"][0],
            largest_rows=main.largest_output_rows if case.explodes else main.largest_rows,
            largest_bytes=max(task.read_bytes for task in main.tasks),
            shuffle_bytes=main.shuffle_bytes + planning.shuffle_bytes,
            seconds=seconds,
            planning_seconds=planning_seconds,
            # Every way has tasks that only read a file's schema.
            planning_tasks=sum(task.output_rows > 0 for task in planning.tasks),
            replay_seconds=_replay_seconds(main) + _replay_seconds(planning),
            planning_replay_seconds=_replay_seconds(planning),
        )
    return results

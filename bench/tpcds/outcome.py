"""Runs one query, and tells whether two runs gave the same rows."""

import hashlib
import re
import time
from dataclasses import dataclass

from pyspark.sql import SparkSession


@dataclass(frozen=True)
class Outcome:
    digest: str
    rows: int
    seconds: float
    has_fired: bool


def run_query(spark: SparkSession, query: str, mode: str) -> Outcome:
    """Doubles count to ten digits, since the order of a sum's terms is not fixed."""
    spark.conf.set("spark.unskew.mode", mode)
    start = time.perf_counter()
    result = spark.sql(query)
    rows = result.collect()
    seconds = time.perf_counter() - start
    lines = sorted(repr([f"{cell:.10g}" if isinstance(cell, float) else cell for cell in row]) for row in rows)
    has_fired = "Unskew" in result._jdf.queryExecution().executedPlan().toString()
    return Outcome(hashlib.sha256(repr((result.dtypes, lines)).encode()).hexdigest(), len(rows), seconds, has_fired)


def differs_without_limit(spark: SparkSession, query: str) -> bool:
    """Spark may keep any of the rows that tie at a LIMIT."""
    whole = re.sub(r"(?i)limit \d+\s*$", "", query)
    return whole == query or run_query(spark, whole, "off").digest != run_query(spark, whole, "fix").digest

"""Runs every query with the extension off and on, and compares their rows and their time."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from bench.skew.measure import SESSION
from bench.timing import report
from bench.tpcds import cluster, inputs
from bench.tpcds.outcome import differs_without_limit, run_query
from scenarios.session import local_spark

# Any partition of over 256 KiB is cut, if that would pay on many slots.
EAGER = {
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.shuffle.partitions": "4",
    "spark.sql.files.openCostInBytes": "128m",
    "spark.sql.adaptive.skewJoin.skewedPartitionFactor": "0.5",
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "1k",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "1m",
    "spark.unskew.slots": "32",
    "spark.unskew.explodingJoins": "true",
}
PASSES = [
    "even-default",
    "even-eager",
    "skewed-default",
    "skewed-eager",
    "even-cluster",
    "skewed-cluster",
    "tpch-cluster",
]


def _measure(name: str, work: Path, queries: Mapping[str, str]) -> Iterator[bool]:
    """An eager pass is held to the rows that the default one got with the extension off, if that has run."""
    data, _, kind = name.partition("-")
    is_timed = name == "even-default"
    saved = work / f"{data}.json"
    expected = json.loads(saved.read_text()) if saved.exists() and kind == "eager" else {}
    seconds = {"off": 0.0, "fix": 0.0}
    fired, differing = [], []
    settings = SESSION | {"spark.sql.ansi.enabled": "false"} | (EAGER if kind == "eager" else {})
    with local_spark(name, settings) as spark:
        inputs.read_tables(spark, work / data)
        for number, (query_name, query) in enumerate(queries.items()):
            # A query's first run compiles its code. Beyond that, the modes take turns to be first.
            if is_timed:
                run_query(spark, query, "off")
            modes = ["fix"] if query_name in expected else sorted(seconds, reverse=number % 2 == 0)
            ran = {mode: run_query(spark, query, mode) for mode in modes}
            seconds |= {mode: seconds[mode] + ran[mode].seconds for mode in modes}
            expected |= {query_name: ran["off"].digest} if "off" in ran else {}
            saved.write_text(json.dumps(expected))
            verdict = "same"
            if ran["fix"].digest != expected[query_name]:
                verdict = "DIFFERENT" if differs_without_limit(spark, query) else "same but for ties at its LIMIT"
            fired += [query_name] if ran["fix"].has_fired else []
            differing += [query_name] if verdict == "DIFFERENT" else []
            times = "".join(f"{ran[mode].seconds:6.1f} s {mode}" for mode in sorted(modes))
            print(
                f"  {query_name:<6}{times}{ran['fix'].rows:6} rows, {verdict}{', cut' * ran['fix'].has_fired}",
                flush=True,
            )
    print(f"{name}: a rule fired in {len(fired)} of {len(queries)} queries: {' '.join(fired)}", flush=True)
    yield report("queries whose rows differ", len(differing), "", at_most=0)
    if is_timed:
        total = f"total time over the {seconds['off']:.0f} s with the extension off"
        yield report(total, seconds["fix"] / seconds["off"], "x", at_most=1.02)


def run(work: Path) -> list[bool]:
    """PASSES and QUERIES in the environment keep those that they list, with commas."""
    work = work / "tpcds"
    work.mkdir(parents=True, exist_ok=True)
    met: list[bool] = []
    for name in os.environ.get("PASSES", ",".join(PASSES)).split(","):
        is_tpch = name.startswith("tpch")
        generated, tables = ("generated-tpch", "tpch") if is_tpch else ("generated", "skewed")
        if (work / generated).exists() or not (work / tables).exists():
            with local_spark("tables", SESSION) as spark:
                (inputs.write_tpch if is_tpch else inputs.write_tables)(spark, work)
        queries = inputs.queries(work, "tpch" if is_tpch else "tpcds")
        queries = {query: queries[query] for query in os.environ.get("QUERIES", ",".join(queries)).split(",")}
        met += (cluster.measure if name.endswith("cluster") else _measure)(name, work, queries)
    return met

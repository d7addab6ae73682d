"""The queries with thresholds that are scaled to their data, planned for a cluster and replayed on one."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median

from pyspark.sql import SparkSession

from bench.skew.measure import RUNS, SESSION
from bench.timing import report
from bench.tpcds import inputs
from bench.tpcds.outcome import Outcome, differs_without_limit, run_query
from scenarios.measure import queries as logged_queries
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to

SLOTS = 128
MODES = ("off", "fix")


def _labelled(spark: SparkSession, query: str, mode: str, label: str) -> tuple[Outcome, bool]:
    """And whether the extension ran a job."""
    spark.sparkContext.setJobGroup(label, label)
    outcome = run_query(spark, query, mode)
    tracker = spark.sparkContext.statusTracker()
    jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(label)))
    stages = filter(None, (tracker.getStageInfo(stage) for job in jobs for stage in job.stageIds))
    return outcome, any(stage.name.startswith("unskew:") for stage in stages)


def _runs_of(spark: SparkSession, name: str, query: str) -> dict[str, dict[str, Outcome]]:
    """For each mode, its runs by their labels. A run in which the extension did nothing stands for both."""
    first, has_acted = _labelled(spark, query, "fix", name)
    if not has_acted and not first.has_fired:
        return {mode: {name: first} for mode in MODES}
    _labelled(spark, query, "off", f"{name} warming up")
    runs: dict[str, dict[str, Outcome]] = {mode: {} for mode in MODES}
    for turn in range(RUNS):
        for mode in sorted(MODES, reverse=(turn + len(query)) % 2 == 0):
            runs[mode][f"{name} {mode} {turn}"] = _labelled(spark, query, mode, f"{name} {mode} {turn}")[0]
    spark.sparkContext.setJobGroup("check", "check")
    if len({run.digest for mode in MODES for run in runs[mode].values()}) > 1 and differs_without_limit(spark, query):
        raise AssertionError(f"{name}: the rows differ")
    return runs


def measure(name: str, work: Path, queries: Mapping[str, str]) -> Iterator[bool]:
    logs = work / f"{name}-logs"
    shutil.rmtree(logs, ignore_errors=True)
    settings = SESSION | SCALED_SETTINGS | logging_to(logs)
    settings |= {
        "spark.sql.ansi.enabled": "false",
        "spark.unskew.slots": str(SLOTS),
        "spark.sql.ui.explainMode": "simple",
    }
    with local_spark(name, settings) as spark:
        inputs.read_tables(spark, work / name.partition("-")[0])
        runs = {query_name: _runs_of(spark, query_name, query) for query_name, query in queries.items()}
    logged = logged_queries(logs, "spark.jobGroup.id")

    def replay(label: str) -> float:
        return sum(stage.replay_milliseconds(SLOTS) for stage in logged[label].stages) / 1000

    replays = {query: [median(map(replay, runs[query][mode])) for mode in MODES] for query in runs}
    walls = {query: [median(run.seconds for run in runs[query][mode].values()) for mode in MODES] for query in runs}
    for query in (query for query in runs if runs[query]["off"] != runs[query]["fix"]):
        is_cut = any(run.has_fired for run in runs[query]["fix"].values())
        times = "replay {:.2f} to {:.2f} s, wall {:.1f} to {:.1f} s".format(*replays[query], *walls[query])
        print(f"  {query:<6}{'cut' if is_cut else 'looked into':<12}{times}")
    replay_off, replay_on = map(sum, zip(*replays.values(), strict=True))
    wall_off, wall_on = map(sum, zip(*walls.values(), strict=True))
    print(f"{name}: the replay takes {replay_off:.1f} s without the extension, and {replay_on:.1f} s with it")
    if name.startswith("even"):
        yield report(
            f"total time over the {wall_off:.0f} s with the extension off", wall_on / wall_off, "x", at_most=1.02
        )
    else:
        yield report("worst replay over Spark's", max(on / off for off, on in replays.values()), "x", at_most=1.1)

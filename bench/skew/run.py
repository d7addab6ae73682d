"""Runs the cases, prints their figures, and holds unskew to its targets."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from bench.skew.cases import CASES, SETTINGS, Case, save_plan, write_inputs
from bench.skew.chart import draw
from bench.skew.measure import REPLAY_CORES, Result, measure
from bench.timing import report
from scenarios.session import local_spark
from scenarios.tables import Tables


def _targets(case: Case, ways: Mapping[str, Result]) -> Iterator[bool]:
    aqe, textbook, fixed = ways["AQE on"], ways["textbook"], ways["unskew"]
    if not fixed.same_rows or not aqe.same_rows:
        raise AssertionError(f"{case.name}: the rows differ")
    if case.expected != "cure":
        yield report("largest task over AQE's", fixed.largest_rows / aqe.largest_rows, "x", at_least=1, at_most=1)
        if case.expected == "no job":
            yield report("tasks for profiling", fixed.planning_tasks, "", at_most=0)
        else:
            label = f"profiling's share of the wall time ({fixed.planning_seconds / aqe.seconds:.0%} of AQE's alone)"
            yield report(label, 100 * fixed.planning_seconds / fixed.seconds, "%", at_most=25)
        return
    if aqe.largest_rows >= 10 * fixed.largest_rows or case.explodes:
        yield report("largest task smaller than AQE's", aqe.largest_rows / max(1, fixed.largest_rows), "x", at_least=10)
    else:
        yield report("largest task over the advisory size", fixed.largest_bytes / case.advisory_bytes, "x", at_most=2)
    if textbook.same_rows:
        yield report("shuffle over the textbook's", fixed.shuffle_bytes / textbook.shuffle_bytes, "x", at_most=1)
        yield report("largest task over the textbook's", fixed.largest_rows / textbook.largest_rows, "x", at_most=1.25)


def run(work: Path) -> list[bool]:
    """CASES in the environment keeps those whose names contain one of its comma-separated words."""
    tables = work / "skew"
    with local_spark("tables", SETTINGS | {"spark.driver.memory": "6g"}) as spark:
        if not (tables / "accounts" / "_SUCCESS").exists():
            write_inputs(spark, tables)
        save_plan(Tables(spark, tables))

    met: list[bool] = []
    cured = {}
    for case in CASES:
        if not any(word in case.name for word in os.environ.get("CASES", "").split(",")):
            continue
        ways = measure(case, tables, work / "skew-logs" / case.name.replace(" ", "-"))
        print(f"\n{case.name:<30}rows  largest task     shuffle   wall time  replay on {REPLAY_CORES} cores")
        for way, result in ways.items():
            print(
                f"  {way:<27}{'equal' if result.same_rows else 'WRONG'}{result.largest_rows:14,}"
                f"{result.shuffle_bytes / 1e6:9.0f} MB{result.seconds:10.1f} s{result.replay_seconds:18.1f} s"
            )
        fixed = ways["unskew"]
        print(f"  {'of which profiling':<58}{fixed.planning_seconds:10.1f} s{fixed.planning_replay_seconds:18.1f} s")
        met += _targets(case, ways)
        if case.expected == "cure":
            cured[case.name] = ways
    (work / "largest-task.svg").write_text(draw(cured), encoding="utf-8")
    return met

"""Runs the cases, prints their figures, and holds unskew to its targets."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from bench.skew.cases import CASES, SETTINGS, Case, save_plan, write_inputs
from bench.skew.measure import PLANNED_SLOTS, REPLAY_CORES, SESSION, Result, measure
from bench.timing import report
from scenarios.session import local_spark
from scenarios.tables import Tables


def _smaller_task(case: Case, aqe: Result, fixed: Result) -> bool:
    if aqe.largest_rows >= 10 * fixed.largest_rows or case.explodes:
        return report(
            "largest task smaller than AQE's", aqe.largest_rows / max(1, fixed.largest_rows), "x", at_least=10
        )
    return report("largest task over the advisory size", fixed.largest_bytes / case.advisory_bytes, "x", at_most=2)


def _extension_targets(case: Case, ways: Mapping[str, Result]) -> Iterator[bool]:
    aqe, fixed = ways["AQE on"], ways["extension"]
    print(f"  The extension, whose largest task joins {fixed.largest_joined_rows:,} rows")
    if not PLANNED_SLOTS or case.expected != "cure":
        yield report("wall time over AQE's", fixed.seconds / aqe.seconds, "x", at_most=1 if case.is_window else 1.05)
        return
    yield _smaller_task(case, aqe, fixed)
    yield report("replay over AQE's", fixed.replay_seconds / aqe.replay_seconds, "x", at_most=1 / case.replay_gain)
    if textbook := ways.get("textbook"):
        yield report("replay over the textbook's", fixed.replay_seconds / textbook.replay_seconds, "x", at_most=1.25)


def _call_targets(case: Case, ways: Mapping[str, Result]) -> Iterator[bool]:
    aqe, fixed = ways["AQE on"], ways["unskew"]
    print(
        f"  The call, with profiling of {fixed.planning_seconds:.1f} s ({fixed.planning_replay_seconds:.1f} replayed)"
    )
    if case.expected != "cure":
        yield report("largest task over AQE's", fixed.largest_rows / aqe.largest_rows, "x", at_least=1, at_most=1)
    if case.expected == "no job":
        yield report("tasks for profiling", fixed.planning_tasks, "", at_most=0)
    if fixed.largest_rows == aqe.largest_rows:
        added = 100 * (fixed.planning_seconds - aqe.planning_seconds) / aqe.seconds
        yield report("it is left alone, and looking adds to the wall time", max(0, added), "%", at_most=15)
        return
    yield _smaller_task(case, aqe, fixed)
    remedy_seconds = fixed.replay_seconds - fixed.planning_replay_seconds
    yield report("the remedy's replay over AQE's", remedy_seconds / aqe.replay_seconds, "x", at_most=1.1)
    if (textbook := ways.get("textbook")) and textbook.same_rows:
        yield report("shuffle over the textbook's", fixed.shuffle_bytes / textbook.shuffle_bytes, "x", at_most=1)
        yield report("largest task over the textbook's", fixed.largest_rows / textbook.largest_rows, "x", at_most=1.25)


def run(work: Path) -> list[bool]:
    """CASES in the environment keeps those whose names contain one of its comma-separated words."""
    tables = work / "skew"
    with local_spark("tables", SETTINGS | SESSION) as spark:
        if not (tables / "sorted_orders" / "_SUCCESS").exists():
            shutil.rmtree(tables, ignore_errors=True)
            write_inputs(spark, tables)
        save_plan(Tables(spark, tables))

    met: list[bool] = []
    for case in CASES:
        if not any(word in case.name for word in os.environ.get("CASES", "").split(",")):
            continue
        if not case.with_extension and "unskew" not in os.environ.get("WAYS", "unskew"):
            continue
        if not case.fixed and os.environ.get("WAYS") == "unskew":
            continue
        ways = measure(case, tables, work / "skew-logs" / case.name.replace(" ", "-"))
        print(f"\n{case.name:<30}rows  largest task     shuffle   wall time  replay on {REPLAY_CORES} cores")
        for way, result in ways.items():
            print(
                f"  {way:<27}{'equal' if result.same_rows else 'WRONG'}{result.largest_rows:14,}"
                f"{result.shuffle_bytes / 1e6:9.0f} MB{result.seconds:10.1f} s{result.replay_seconds:18.1f} s"
            )
        if not all(result.same_rows for way, result in ways.items() if way != "textbook"):
            raise AssertionError(f"{case.name}: the rows differ")
        met += _call_targets(case, ways) if "unskew" in ways else []
        met += _extension_targets(case, ways) if "extension" in ways else []
    return met

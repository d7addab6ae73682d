"""A full diagnosis of a large log, against a loop that only parses it and against spark-ignis."""

import json
import subprocess
import sys
from pathlib import Path

from bench.timing import UNSKEW, report, time_in_turns

_ROUNDS = 560
_ORJSON_LOOP = "import orjson, sys\nfor line in open(sys.argv[1], 'rb'): orjson.loads(line)"
_IGNIS = "from ignis.cli import app; app()"
# In a process of its own, so that this one stays small: a child's peak memory counts from its parent's size.
_MAKE_LOGS = f"""
import pathlib, sys
from bench.large_log import write_log, write_zstd_copy
log, zstd, tenth = map(pathlib.Path, sys.argv[1:])
write_log(log, {_ROUNDS}); write_zstd_copy(log, zstd); write_log(tenth, {_ROUNDS // 10})
"""


def _check(output: str, rounds: int) -> int:
    """Each round holds two skewed joins and a healthy one. Returns the number of tasks."""
    (app,) = json.loads(output)["applications"]
    causes = [(finding["cause"], finding["key_columns"], finding["side"]) for finding in app["findings"]]
    if app["warnings"] or causes != [("hot_key", ["customer_id"], "left")] * 2 * rounds:
        raise AssertionError(f"wrong diagnosis: {app['warnings']} {causes[:5]}")
    return sum(stage["successful_tasks"] for stage in app["stages"])


def run(work: Path) -> list[bool]:
    log, zstd, tenth = work / "large.log", work / "large.log.zstd", work / "tenth.log"
    if not tenth.exists():
        subprocess.run([sys.executable, "-c", _MAKE_LOGS, log, zstd, tenth], check=True)

    plain, packed, small, orjson, ignis = time_in_turns(
        *([UNSKEW, "diagnose", str(path), "--format", "json"] for path in (log, zstd, tenth)),
        [sys.executable, "-c", _ORJSON_LOOP, log],
        [sys.executable, "-c", _IGNIS, "analyze", log, "--output", "json"],
        runs=7,
        environment={"PYTHONPATH": str(work / "peers")},
    )
    tasks = _check(plain.output, _ROUNDS)
    _check(packed.output, _ROUNDS)
    _check(small.output, _ROUNDS // 10)
    json.loads(ignis.output)

    print(f"\ndiagnose: {log.stat().st_size / 1e9:.2f} GB, {tasks:,} tasks")
    print(f"  unskew {plain.seconds:.2f} s, from zstd {packed.seconds:.2f} s, a tenth {small.seconds:.3f} s;", end=" ")
    print(f"orjson loop {orjson.seconds:.2f} s, spark-ignis {ignis.seconds:.2f} s")
    return [
        report("faster than the orjson loop", orjson.seconds / plain.seconds, "x", at_least=8),
        report("faster than spark-ignis", ignis.seconds / plain.seconds, "x", at_least=10),
        report("peak memory", max(plain.peak_mb, packed.peak_mb), " MB", at_most=250),
        report("zstd over plain", packed.seconds / plain.seconds, "x", at_most=2),
        report("a tenth of the log over the whole", small.seconds / plain.seconds, "x", at_most=0.15),
    ]

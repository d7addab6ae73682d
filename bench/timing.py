"""Times whole processes, and compares figures with their targets."""

import os
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

UNSKEW = os.environ.get("UNSKEW", "unskew")


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float
    output: str


def _time_once(command: Sequence[str | Path], environment: Mapping[str, str]) -> Timing:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        # Without vfork, the child's peak memory would start from that of this process.
        process = subprocess.Popen(command, stdout=output, env={**os.environ, **environment}, preexec_fn=os.getpid)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Timing(seconds, usage.ru_maxrss * 1024 / 1e6, output.read())


def time_in_turns(
    *commands: Sequence[str | Path], runs: int = 5, environment: Mapping[str, str] | None = None
) -> list[Timing]:
    """Each command's run of median wall time, start-up included. They take turns, so a slow spell falls on all."""
    rounds = [[_time_once(command, environment or {}) for command in commands] for _ in range(runs)]
    return [sorted(timings, key=lambda timing: timing.seconds)[runs // 2] for timings in zip(*rounds, strict=True)]


def time_command(*command: str | Path) -> Timing:
    return time_in_turns(command)[0]


def report(name: str, value: float, unit: str, *, at_least: float = 0, at_most: float = float("inf")) -> bool:
    met = at_least <= value <= at_most
    target = f"at least {at_least:g}" if at_least else f"at most {at_most:g}"
    if at_least == at_most > 0:
        target = f"exactly {at_least:g}"
    print(f"  {name:<68}{value:8.2f}{unit:<4} {target:<14} {'met' if met else 'MISSED'}")
    return met

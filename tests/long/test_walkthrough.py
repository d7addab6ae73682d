"""The walk-through runs as it is written, and prints what it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

from command import EXECUTABLE
from manual import WALKTHROUGH, blocks_of

# The lines that depend on no timing.
STEADY = re.compile(r"^(?:  (?:where|key|AQE|fix|aqe_settings|more_partitions|broadcast|salt) |equal).*", re.MULTILINE)


def test_walkthrough(tmp_path):
    blocks = blocks_of(WALKTHROUGH)
    steps = [
        f"subprocess.run({text!r}, shell=True, check=True)" if kind == "sh" else text
        for kind, text in blocks
        if kind != "text"
    ]
    result = subprocess.run(
        [sys.executable, "-u", "-c", "\n".join(["import subprocess", *steps])],
        env=os.environ | {"PATH": f"{Path(EXECUTABLE).parent}:{os.environ['PATH']}"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    shown = STEADY.findall("".join(text for kind, text in blocks if kind == "text"))
    assert len(shown) == 9
    assert [line for line in shown if line not in result.stdout] == [], result.stdout

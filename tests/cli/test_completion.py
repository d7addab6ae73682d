"""Completion, in a real bash."""

import subprocess

import pytest

from command import EXECUTABLE, run


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("co", ["compare", "completion"]),
        ("plan w", ["window"]),
        ("diagnose log --fa", ["--fail-on"]),
        ("plan join a b --emit s", ["sql", "scala"]),
        ("completion z", ["zsh"]),
        ("diagnose lo", []),
    ],
)
def test_bash(typed, offered):
    script = run("completion", "bash").stdout
    script += f'COMP_WORDS=(unskew {typed}); COMP_CWORD={len(typed.split())}; _unskew "$0"; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(["bash", "-c", script, EXECUTABLE], text=True).split() == offered

"""Whatever the input, a command ends in a whole report or in one clear line. `make fuzz` searches further."""

import json
import os
import random
import subprocess

import pytest

from command import EXECUTABLE, FIXTURES, recorded_bytes, run_json
from fuzz.mutations import mutate_bytes, mutate_json, mutate_text
from fuzz.seeds import SCENARIOS, events_of, saved_files, short_log

SEED = int(os.environ.get("SEED", "1"))
CASES = int(os.environ.get("CASES", "40"))


@pytest.fixture
def check(tmp_path):
    """Runs a command on each random case, and requires that some of them get as far as a report."""

    def run_cases(make_arguments):
        reports = 0
        for case in range(CASES):
            arguments = make_arguments(random.Random(f"{SEED} {case}"))
            command = [EXECUTABLE, *arguments, "--format", "json"]
            result = subprocess.run(command, capture_output=True, text=True, timeout=60, cwd=tmp_path)
            context = f"SEED={SEED}, case {case}: {arguments}\n{result.stderr}"
            assert result.returncode in (0, 2), context
            assert "\x1b" not in result.stdout + result.stderr, context
            if result.returncode == 0:
                reports += json.loads(result.stdout)["schema"]
            else:
                assert (result.stdout, "error: " in result.stderr) == ("", True), context
                assert "unexpected failure" not in result.stderr, context
                assert "out of memory" not in result.stderr, context
        assert reports > 0

    return run_cases


def test_codec_framings(check, tmp_path):
    logs = [path.read_bytes() for path in sorted(FIXTURES.glob("spark-4.1/codecs/*"))]

    def damaged(draw):
        (tmp_path / "log").write_bytes(mutate_bytes(draw.choice(logs), draw))
        return "diagnose", "log", "--no-data"

    check(damaged)


def test_events_and_their_plans(check, tmp_path):
    logs = [list(short_log(events_of(name))) for name in SCENARIOS]

    def damaged(draw):
        events = mutate_json(draw.choice(logs), draw, draw.choice([0.001, 0.01, 0.03]))
        (tmp_path / "log").write_text("".join(json.dumps(event) + "\n" for event in events))
        return "diagnose", "log", "--no-data"

    check(damaged)


def test_saved_profiles(check, tmp_path):
    profile = json.loads(next(saved_files(tmp_path)))
    commands = [
        ("profile", "saved"),
        ("plan", "join", "saved", "saved", "--on", "k", "--how", "left"),
        ("plan", "window", "saved", "--by", "k", "--order", "n", "--agg", "rank()"),
        ("plan", "repartition", "saved", "--by", "k", "--write"),
    ]

    def damaged(draw):
        (tmp_path / "saved").write_text(json.dumps(mutate_json(profile, draw, draw.choice([0, 0.02]))))
        return draw.choice(commands)

    check(damaged)


def test_typed_expressions(check, tmp_path):
    (tmp_path / "t.csv").write_text("k,n\n" + "1,2\n" * 99)

    def damaged(draw):
        options = {"--by": "`k`", "--order": "n desc nulls last", "--agg": "max(n) AS m", "--frame": "rows"}
        flag = draw.choice([*options])
        options[flag] = mutate_text(options[flag], draw)
        return "plan", "window", "t.csv", *(f"{flag}={text}" for flag, text in options.items() if text)

    check(damaged)


def test_the_largest_attempt_number_has_a_next(tmp_path):
    log = recorded_bytes("killed").replace(b'"Stage Attempt ID":0', b'"Stage Attempt ID":2147483647')
    (tmp_path / "log").write_bytes(log)
    (app,) = run_json("diagnose", tmp_path / "log", "--no-data")["applications"]
    assert {stage["attempt"] for stage in app["stages"]} - {0} == {2**31 - 2}

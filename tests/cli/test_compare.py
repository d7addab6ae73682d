"""`unskew compare`, on recorded runs whose ids and plans differ."""

import json
import os
import re
import subprocess
from pathlib import Path

import pyarrow
import pytest

from command import EXECUTABLE, FIXTURES, recorded, recorded_bytes, refusal, run, run_json
from manual import ROOT, blocks_of


def compare(before, after):
    return run_json("compare", recorded(before), recorded(after))


def kinds(query):
    return [change["kind"] for change in query["changes"]]


@pytest.mark.parametrize(
    ("skewed", "fixed"),
    [
        ("join_aqe_off", "join_split"),
        ("join_then_group", "join_then_group_forced"),
        ("dedup_without_group_limit", "dedup"),
    ],
)
def test_a_fix_and_its_reverse(skewed, fixed):
    report = compare(skewed, fixed)
    query = report["queries"][0]
    assert (report["verdict"], report["severity"]) == ("better", None)
    assert "skew_gone" in kinds(query)
    assert query["before"]["output_rows"] == query["after"]["output_rows"] > 0
    hot = max(
        (stage for stage in query["stages"] if stage["before"]), key=lambda stage: stage["before"]["largest_task_rows"]
    )
    assert hot["after"]["largest_task_rows"] * 5 < hot["before"]["largest_task_rows"]
    assert hot["after"]["label"] == hot["before"]["label"]

    assert "new skew" in run("compare", recorded(fixed), recorded(skewed), "--fail-on", "warning", status=1).stdout


def test_a_run_is_the_same_as_itself():
    report = run_json("compare", recorded("full_join"), recorded("full_join"), "--fail-on", "info")
    assert report["verdict"] == "same"
    assert all(pair["before"] == pair["after"] for query in report["queries"] for pair in [query, *query["stages"]])


def test_another_spark_and_other_rows_are_named():
    report = run_json("compare", recorded("full_join", "3.5"), recorded("join_split"))
    assert "spark_version" in kinds(report)
    assert "output_rows" in kinds(report["queries"][0])


def test_a_run_that_died_early_is_not_faster():
    report = compare("full_join", "killed")
    assert (report["verdict"], report["severity"]) == ("worse", "critical")
    assert compare("killed", "full_join")["verdict"] == "better"


def test_a_slow_run_without_skew_is_explained():
    report = compare("healthy", "slow_executor")
    assert report["verdict"] == "worse"
    assert any("slow_executor" in change["message"] for query in report["queries"] for change in query["changes"])


def test_report(golden):
    golden("compare.txt", run("compare", recorded("join_aqe_off"), recorded("join_split")).stdout)


def test_the_same_data_is_that_of_one_application(tmp_path):
    for name in ("sort", "healthy"):
        (tmp_path / name).write_bytes(recorded_bytes(name))
    assert "more than one application" in refusal("compare", tmp_path, recorded("sort"), "--same-data")


def test_a_broken_run_passes_no_gate(tmp_path):
    lines = recorded_bytes("join_aqe_off").splitlines(keepends=True)
    started = next(number for number, line in enumerate(lines) if b"SQLExecutionStart" in line)
    (tmp_path / "crashed").write_bytes(b"".join(lines[:started] + lines[-1:]))
    gate = "--fail-on", "warning"
    assert "did not run" in run("compare", recorded("join_aqe_off"), tmp_path / "crashed", *gate, status=1).stdout
    assert "did not finish" in run("compare", recorded("killed", "3.5"), recorded("killed"), *gate, status=1).stdout


@pytest.mark.parametrize("basis", [[], ["--same-data"]])
def test_the_drivers_exit_code_counts(basis, tmp_path):
    failed = tmp_path / "failed"
    failed.write_bytes(recorded_bytes("healthy").replace(b'"ExitCode":0', b'"ExitCode":1'))
    report = run_json("compare", recorded("healthy"), failed, *basis, "--fail-on", "critical", status=1)
    assert (report["verdict"], report["headline"].split(";")[0]) == ("worse", "it did not finish")
    assert run_json("compare", failed, recorded("healthy"), *basis)["headline"].startswith("it finishes now")


def test_skew_on_another_key_is_new():
    assert "new skew" in compare("full_join", "five_value_window")["headline"]
    assert "remains" not in compare("running_on_even_data", "join_aqe_off")["headline"]


def test_time_on_the_driver_counts(tmp_path):
    *lines, last = recorded_bytes("healthy").splitlines(keepends=True)
    end = json.loads(last)
    (tmp_path / "late").write_bytes(
        b"".join(lines) + json.dumps(end | {"Timestamp": end["Timestamp"] + 4_800_000}).encode()
    )
    assert "→ 1.3 h" in run("compare", recorded("healthy"), tmp_path / "late", "--fail-on", "critical", status=1).stdout


def changed(*names):
    """The runs of `scenarios.record_changes`. That of `busy` had a cold JVM, and shared its cores."""
    return [FIXTURES / "changes" / f"{name}.zstd" for name in names]


@pytest.mark.parametrize(
    ("before", "after", "timed", "on_same_data", "words"),
    [
        ("plain", "hotter", ("worse", "warning"), ("worse", "warning"), "skew grew in 1 stage"),
        ("hotter", "plain", ("same", None), ("same", None), "skew remains"),
        (
            "plain",
            "filtered",
            ("worse", "info"),
            ("worse", "critical"),
            "the output differs: one query gives 84% fewer rows",
        ),
        ("busy", "useless_fix", ("same", None), ("same", None), "skew remains"),
        ("plain", "busy", ("worse", "warning"), ("same", None), "skew remains"),
        ("busy", "plain", ("same", None), ("same", None), "skew remains"),
        ("plain", "balanced", ("better", None), ("better", None), "skew is gone"),
        ("balanced", "plain", ("worse", "warning"), ("worse", "warning"), "new skew"),
        ("plain", "one_line_fix", ("better", None), ("better", None), "skew is gone"),
    ],
)
def test_the_gate(before, after, timed, on_same_data, words):
    for options, expected in (([], timed), (["--same-data"], on_same_data)):
        gate = ["--fail-on", "info", *options]
        report = run_json("compare", *changed(before, after), *gate, status=int(expected[0] == "worse"))
        assert (report["verdict"], report["severity"]) == expected
        assert report["headline"].startswith(words)


def test_balance_without_speed_is_not_shown_as_a_win():
    logs = recorded("join_then_group"), recorded("join_then_group_forced")
    assert run_json("compare", *logs)["only_balanced"]
    assert "\neven  balanced, and no faster here" in run("compare", *logs).stdout
    assert not run_json("compare", *changed("plain", "balanced"))["only_balanced"]


def test_unskews_own_queries_are_its_cost_and_no_part_of_the_job():
    report = run_json("compare", *changed("plain", "one_line_fix"))
    assert "in unskew's own queries" in report["headline"]
    assert kinds(report) == ["unskew_cost"]
    assert all(query["before"] for query in report["queries"])
    assert report["after"]["largest_task_rows"] == 125_000


@pytest.mark.parametrize(("branch", "status"), [("busy", 0), ("hotter", 1)])
def test_the_recipe_for_ci(branch, status, tmp_path):
    (recipe,) = (text for _, text in blocks_of(ROOT / "docs" / "compare.md") if "run_job" in text)
    for name, log in zip(("main", "branch"), changed("plain", branch), strict=True):
        (tmp_path / name).mkdir()
        (tmp_path / name / "job.py").symlink_to(log)
    # In the place of Spark, this leaves the recorded run where the recipe has asked for the log.
    (tmp_path / "spark-submit").write_text("""#!/bin/bash
        for word; do [[ $word == spark.eventLog.dir=* ]] && folder=${word#*=file://}; done; cp "$word" "$folder/log"
    """)
    (tmp_path / "spark-submit").chmod(0o755)
    path = f"{tmp_path}:{Path(EXECUTABLE).parent}:{os.environ['PATH']}"
    assert subprocess.run(["bash", "-ec", recipe], cwd=tmp_path, env=os.environ | {"PATH": path}).returncode == status
    assert "skew" in (tmp_path / "comparison.md").read_text()


@pytest.mark.parametrize("column", ["amount", "add", "partitionValues"])
def test_lost_rows_fail_the_gate_whatever_the_columns_are_called(column, tmp_path):
    for name in ("plain", "filtered"):
        log = pyarrow.input_stream(FIXTURES / "changes" / f"{name}.zstd", compression="zstd").read()
        (tmp_path / name).write_bytes(
            log.replace(b"amount#", f"{column}#".encode()).replace(b"name#", f"{column}#".encode())
        )
    run("compare", tmp_path / "plain", tmp_path / "filtered", "--same-data", "--fail-on", "critical", status=1)


def test_deltas_listings_of_files_are_no_output():
    logs = (FIXTURES / "field" / f"{name}.zstd" for name in ("delta_writers", "delta_writers_noaqe"))
    report = run_json("compare", *logs, "--same-data", "--fail-on", "critical")
    assert "skew remains" in report["headline"]
    assert report["after"]["has_uncounted_files"]


def test_a_write_that_took_two_attempts_has_its_files_once(tmp_path):
    lines = recorded_bytes("partitioned_write").decode().splitlines(True)
    last = max(int(stage) for line in lines for stage in re.findall(r'"Stage ID":(\d+),"Stage Attempt ID"', line))
    first, second = (f'"Stage ID":{last},"Stage Attempt ID":{attempt}' for attempt in (0, 1))
    again = [line.replace(first, second) for line in lines if first in line and "JobStart" not in line[:40]]
    (tmp_path / "log").write_text("".join([*lines[:-1], *again, lines[-1]]))
    report = run_json("compare", recorded("partitioned_write"), tmp_path / "log")
    assert report["after"]["tasks"] > report["before"]["tasks"]
    assert report["after"]["files_written"] == report["before"]["files_written"]


def test_files_and_bytes_read_are_counted():
    work = compare("partitioned_write", "partitioned_write")["after"]
    assert work["shuffle_read_bytes"] == work["shuffle_bytes"] > 0
    assert work["files_written"] > 1
    assert not work["has_uncounted_files"]

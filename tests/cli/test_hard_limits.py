"""Input past a limit, under a cap on memory and time; and output that cannot be finished."""

import fcntl
import json
import os
import resource
import select
import signal
import subprocess

import pyarrow
import pytest

from command import EXECUTABLE, FIXTURES, recorded, refusal, run


def capped():
    # This counts address space, of which Arrow's allocator reserves 1 GiB at its first use.
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def deep_plan():
    node = '{"nodeName":"Project","simpleString":"","metrics":[],"children":['
    start = (
        '{"Event":"org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart","executionId":0,"sparkPlanInfo":'
    )
    return (start + node * 200_000 + "]}" * 200_000 + "}\n").encode()


def bomb(piece):
    return pyarrow.compress(piece * (32_000_000 // len(piece)), "zstd", True) * 1000


LIMITS = {
    "bomb": (["diagnose"], lambda: bomb(b'{"Event":"SparkListenerTaskStart"}\n'), "expands more than 5,000 times"),
    "deep plan": (["diagnose"], deep_plan, "limit of 1000 operators"),
    "deep profile": (["profile"], lambda: b'{"schema":1,"kind":"unskew.profile","key":' + b"[" * 10**6, "100 levels"),
    "endless row": (["profile", "--key", "k"], lambda: b"k,v\n1," + b"x" * (140 << 20), "64.0 MiB"),
    "partitions": (["profile", "--key", "k", "--partitions", 10**12], lambda: b"k\n1\n", "1,000,000"),
    "share": (["profile", "--key", "k", "--min-share", "1e-12"], lambda: b"k\n1\n", "0.00001"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_is_a_quick_refusal(name, tmp_path):
    arguments, content, message = LIMITS[name]
    (tmp_path / "input").write_bytes(content())
    assert message in refusal(*arguments, tmp_path / "input", preexec_fn=capped)


def test_an_endless_line_is_refused():
    assert "line longer than the limit of 256.0 MiB" in refusal("diagnose", "/dev/zero", preexec_fn=capped)


@pytest.mark.parametrize("codec", ["lz4", "lzf", "snappy", "zstd"])
def test_a_cut_log_never_passes_for_a_whole_one(codec, tmp_path):
    whole = (FIXTURES / "spark-4.1" / "codecs" / f"log.{codec}").read_bytes()
    cuts = range(1, len(whole) - 30, len(whole) // 300)
    for cut in cuts:
        (tmp_path / str(cut)).write_bytes(whole[:cut])
    report = json.loads(run("diagnose", tmp_path, "--no-data", "--format", "json").stdout)
    assert len(report["applications"]) + len(report["skipped"]) == len(cuts)
    assert all(app["warnings"] for app in report["applications"])


def test_a_full_disk_leaves_the_old_report(tmp_path):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (tmp_path / "report").write_text("old")
    assert "cannot write" in refusal(
        "diagnose", recorded("sort"), "--output", tmp_path / "report", preexec_fn=small_disk
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_ctrl_c_waits_for_a_report_that_is_being_written(tmp_path):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background job ignores it.

    command = [EXECUTABLE, "diagnose", "-", "--format", "html", "--output", tmp_path / "report"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        # A small pipe in the temporary file's place holds the command halfway through its writing.
        temporary = tmp_path / f".unskew-{process.pid}.tmp"
        os.mkfifo(temporary)
        with os.fdopen(os.open(temporary, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096)
            process.stdin.write(recorded("sort").read_bytes())
            process.stdin.close()
            assert select.select([pipe], [], [], 60)[0]
            process.send_signal(signal.SIGINT)
            os.set_blocking(pipe.fileno(), True)
            assert pipe.read().rstrip().endswith(b"</html>")
    assert (process.returncode, [path.name for path in tmp_path.iterdir()]) == (-signal.SIGINT, ["report"])


def test_a_replaced_report_keeps_its_permissions(tmp_path):
    (tmp_path / "report").touch(mode=0o600)
    run("diagnose", recorded("sort"), "--output", tmp_path / "report")
    assert (tmp_path / "report").stat().st_mode & 0o777 == 0o600


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    # As under Python's launcher, which passes on its own disregard of that signal.
    result = subprocess.run(
        [EXECUTABLE, "diagnose", recorded("sort")], stdout=writer, stderr=subprocess.PIPE, restore_signals=False
    )
    os.close(writer)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")

"""The executable loads Arrow when it first needs it."""

import os
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.orc
import pytest

from command import EXECUTABLE, recorded, run, run_json

MODULE = Path(EXECUTABLE).with_name("libunskew_arrow.so")

pytestmark = pytest.mark.skipif(not MODULE.exists(), reason="built without UNSKEW_DEFER_ARROW")


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text("k\n1\n2\n")
    return tmp_path / "t.csv"


def loader_trace(*arguments):
    return run(*arguments, env={**os.environ, "LD_DEBUG": "files"}).stderr


def test_data_needs_arrow_and_a_log_does_not(table):
    assert "libarrow" in loader_trace("profile", table, "--key", "k")
    assert "libarrow" not in loader_trace("diagnose", recorded("full_join"), "--no-data")


def test_a_copy_of_the_executable_finds_the_module(table, tmp_path):
    copy = shutil.copy(EXECUTABLE, tmp_path)
    assert run_json("profile", table, "--key", "k", executable=copy)["rows"] == 2


def test_no_library_is_taken_from_the_current_folder(table, tmp_path):
    for name in (MODULE.name, "libz.so.1", "libbz2.so.1.0", "libc.so.6"):
        (tmp_path / name).write_text("not a library")
    assert run_json("profile", table, "--key", "k", cwd=tmp_path)["rows"] == 2


def test_a_worker_that_ends_may_be_the_first_to_need_arrow(tmp_path):
    # Empty files come first, so that either thread may be the one to reach the data.
    for number in range(200):
        (tmp_path / f"a{number}").write_text("\n" * 100_000)
    pyarrow.orc.write_table(pa.table({"k": range(400_000)}), tmp_path / "b", stripe_size=65_536)
    for _ in range(20):
        assert run_json("profile", tmp_path, "--key", "k")["rows"] == 400_000

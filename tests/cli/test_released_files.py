"""What earlier releases stored, as `released.record` saved it."""

import json

import pyarrow
import pytest

from command import FIXTURES, run, run_json

RELEASES = ["db4a051", "f0ae37a"]


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("table", ["orders", "customers"])
def test_a_profile_is_written_again_as_it_was_saved(release, table):
    saved = FIXTURES / release / f"{table}.profile.json"
    assert run_json("profile", saved) == json.loads(saved.read_text())


@pytest.mark.parametrize("release", RELEASES)
def test_profiles_still_give_a_plan(release):
    profiles = (FIXTURES / release / f"{table}.profile.json" for table in ("orders", "customers"))
    options = "--on", "customer_id", "--how", "full", "--remedy", "two_pass", "--emit", "sql"
    assert "customer_id <=> 7" in run("plan", "join", *profiles, *options).stdout


def test_each_record_of_version_1_reaches_the_diagnosis():
    log = FIXTURES / "f0ae37a" / "records.zstd"
    events = map(json.loads, pyarrow.input_stream(log, compression="zstd").read().splitlines())
    records = [event for event in events if event["Event"] == "unskew.record.SkewRecord"]
    assert [(record["version"], record["outcome"]) for record in records] == [(1, "cured"), (1, "left"), (1, "cured")]

    (application,) = run_json("diagnose", log, "--no-data")["applications"]
    assert application["warnings"] == []
    findings = {each["description"]: each for each in application["findings"] if each["key_columns"] == ["k"]}
    for name, record in zip(("cured", "skipped", "withheld"), records, strict=True):
        finding = findings[name]
        assert finding["cause"] == ("hot_key" if name == "skipped" else "split_by_extension")
        assert finding["extension_left"] == record["reason"]
        named = [(key["values"], pytest.approx(key["share"], abs=1e-3)) for key in record["top"] if key["values"]]
        assert [(key["values"], key["share"]) for key in finding["hot_keys"]] == named
    assert [len(findings[name]["hot_keys"]) for name in ("cured", "skipped", "withheld")] == [1, 1, 0]

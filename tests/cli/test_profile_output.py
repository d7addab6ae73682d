"""What `unskew profile` concludes, prints and saves."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from command import refusal, run, run_json

COLD = [f"c{i}" for i in range(20_000)]


def table(folder, keys, **columns):
    pq.write_table(pa.table({"k": keys, **columns}), folder / "t.parquet")
    return folder / "t.parquet"


@pytest.mark.parametrize(
    ("keys", "verdict", "status"),
    [
        (COLD, "no_skew", 0),
        (COLD[:50], "no_skew", 0),
        (COLD + ["VIP"] * 5000, "hot_key", 1),
        (COLD + [None] * 5000, "null_keys", 1),
        (COLD + ["N/A"] * 5000, "null_keys", 1),
        (COLD + [" "] * 5000, "null_keys", 1),
        (COLD[:5] * 4000, "too_few_keys", 1),
        (COLD[:5] * 1000 + ["US"] * 20_000, "hot_key", 1),
        (pa.array([], pa.string()), "no_skew", 0),
    ],
    ids=range(9),
)
def test_verdict_and_gate(keys, verdict, status, tmp_path):
    assert (
        run_json("profile", table(tmp_path, keys), "-k", "k", "--fail-on", "warning", status=status)["verdict"]
        == verdict
    )


def test_colliding_keys_are_cured_by_more_partitions(tmp_path):
    listed = run_json("profile", table(tmp_path, COLD[:1000]), "-k", "k")["hot_keys"]
    fullest = max(range(200), key=[key["partition"] for key in listed].count)
    together = [key["values"][0] for key in listed if key["partition"] == fullest]
    report = run("profile", table(tmp_path, COLD + together * 100), "-k", "k").stdout
    assert f"[colliding_keys]  several keys land in partition {fullest}" in report
    assert "more partitions help" in report


def test_report(golden, tmp_path):
    rows = "".join(f"{i},{'VIP' if i % 2 else '' if i % 5 == 0 else i}\n" for i in range(100_000))
    for part in range(4):
        text = "id,k\n" + (rows[: rows.index("\n2000,")] if part else rows)
        (tmp_path / f"{part}.csv.gz").write_bytes(gzip.compress(text.encode(), compresslevel=0))
    golden("profile.txt", run("profile", ".", "-k", "k", cwd=tmp_path).stdout)


def test_the_profile_of_a_cast_does_not_stand_in_for_its_column(tmp_path):
    saved = tmp_path / "saved"
    run(
        "profile", table(tmp_path, COLD, n=range(len(COLD))), "-k", "cast(n as string)", "--format", "json", "-o", saved
    )
    assert run_json("profile", saved, "-k", "CAST(N AS STRING)") == run_json("profile", saved)
    assert "hashes differently from the column itself" in refusal("profile", saved, "-k", "n")


def test_a_saved_profile_stands_in_for_the_data(tmp_path):
    data = table(tmp_path, [b"\xff\x00"] * 5000 + [key.encode() for key in COLD], n=range(25_000))
    run("profile", data, "-k", "k", "--format", "json", "-o", tmp_path / "saved")
    original = json.loads((tmp_path / "saved").read_text())
    assert original["hot_keys"][0]["values_hex"] == ["FF00"]
    (tmp_path / "reformatted").write_text("\ufeff" + json.dumps(original, indent=2, sort_keys=True))
    for name in ("saved", "reformatted"):
        assert run_json("profile", tmp_path / name) == original
    assert "not the key that was asked for" in refusal("profile", tmp_path / "saved", "-k", "n")
    for change, message in (
        ({"schema": 2}, "a later unskew"),
        ({"rows": -1}, "no count"),
        ({"key": []}, "lacks its key"),
    ):
        (tmp_path / "changed").write_text(json.dumps(original | change))
        assert message in refusal("profile", tmp_path / "changed")


def test_salt_columns_are_narrow_and_vary_within_the_hot_key(tmp_path):
    keys = ["VIP"] * 5000 + COLD
    wide = [f"{i:040}" for i in range(len(keys))]
    profile = run_json(
        "profile",
        table(tmp_path, keys, wide=wide, cold_only=[0] * 5000 + list(range(20_000)), n=range(25_000)),
        "-k",
        "k",
    )
    assert (profile["salt_columns"], profile["hot_keys"][0]["salt_top_share"]) == (["n"], 0)
    profile = run_json("profile", tmp_path / "t.parquet", "-k", "k", "--columns", "cold_only")
    assert (profile["salt_columns"], profile["hot_keys"][0]["salt_top_share"]) == ([], 1)


def test_a_sample_is_marked_as_an_estimate(tmp_path):
    data = table(tmp_path, [i * 7919 if i % 4 else -5 for i in range(1_000_000)])
    profile = run_json("profile", data, "-k", "k", "--sample", "10%")
    (hot,) = profile["hot_keys"]
    assert (profile["exact"], profile["rows"], profile["splits"], profile["distinct_keys"]) == (
        False,
        1_000_000,
        None,
        None,
    )
    assert abs(hot["rows"] - 250_000) <= hot["rows_error"] < 5000
    assert "every count is an estimate" in run("profile", data, "-k", "k", "--sample", 0.1).stdout


def test_values_stay_text_and_can_be_redacted(tmp_path):
    data = table(tmp_path, COLD + ["secret\x1b[2J\n"] * 5000)
    assert r"'secret\x1b[2J\n'" in run("profile", data, "-k", "k").stdout
    for form in ("text", "json"):
        result = run("profile", data, "-k", "k,cast(k as int)", "--redact", "--format", form)
        assert "secret" not in result.stdout
        assert "'c" not in result.stderr
    (tmp_path / "ragged.csv").write_text("id,k\n1,2\nsecret\n")
    assert "secret" not in refusal("profile", tmp_path / "ragged.csv", "-k", "k", "--redact")


@pytest.mark.parametrize(
    "options",
    [
        ("--partitions", 0),
        ("--partitions", 10**9),
        ("--min-share", 0),
        ("--sample", 2),
        ("--conf", "spark.sql.session.timeZone=Mars"),
    ],
)
def test_options_past_a_limit_are_refused(options, tmp_path):
    assert any(
        word in refusal("profile", table(tmp_path, COLD), "-k", "k", *options) for word in ("must be", "no time zone")
    )


def test_a_saved_profile_ignores_no_option_silently(tmp_path):
    saved = tmp_path / "saved.json"
    run("profile", table(tmp_path, COLD), "-k", "k", "--format", "json", "-o", saved)
    assert "saved for 200 partitions" in refusal("profile", saved, "--conf", "spark.sql.shuffle.partitions=7")
    assert "--cores" in refusal("profile", saved, "--cores", 0)
    assert "play no part" in run("profile", saved, "--sample", "1%").stderr


def test_the_partitions_are_those_that_aqe_starts_with(tmp_path):
    arguments = table(tmp_path, COLD), "-k", "k", "--conf=spark.sql.adaptive.coalescePartitions.initialPartitionNum=9"
    assert len(run_json("profile", *arguments)["partition_rows"]) == 9
    assert len(run_json("profile", *arguments, "--partitions", 5)["partition_rows"]) == 5


def test_an_output_that_looks_like_a_mistake_is_pointed_out(tmp_path):
    warnings = run("profile", table(tmp_path, COLD).parent, "-k", "k", "-o", tmp_path / "saved.json").stderr
    assert "without --format json" in warnings
    assert "among the table's files" in warnings

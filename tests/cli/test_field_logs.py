"""Jobs as users write them, by the logs that `scenarios.record_field` keeps of `scenarios.field`."""

import json

import pyarrow
import pytest

from command import FIXTURES, run, run_json
from scenarios.field import FIELD_JOBS

NO_REPARTITION = ["spark.databricks.delta.merge.repartitionBeforeWrite.enabled=false"]
TRUTHS = {
    "iceberg_years": ("too_few_keys", "write", ["shipped"]),
    "delta_writers": ("too_few_keys", "write", ["region"]),
    "delta_writers_noaqe": ("too_few_keys", "write", ["region"]),
    "delta_scd2": ("hot_key", "join", ["merge_key"]),
    "late_broadcast": ("hot_key", "join", ["account"]),
    "band_join": ("join_explosion", "join", ["make", "model"]),
    "jdbc_strides": ("uneven_input", "scan", []),
    "rdd_join_jvm": ("join_explosion", "join", []),
    "rdd_join_python": ("join_explosion", "join", []),
    "exact_sets": ("hot_key", "aggregate", ["tenant", "label"]),
    "join_then_window": ("hot_key", "join", ["account"]),
    "explode_aggregate": ("uneven_arrays", "explode", ["items"]),
}


def log_of(name):
    return FIXTURES / "field" / f"{name}.zstd"


def skew_in(log, *options):
    findings = run_json("diagnose", log, "--no-data", *options)["applications"][0]["findings"]
    return next(finding for finding in findings if finding["data_skew"])


@pytest.mark.parametrize("name", [job.name for job in FIELD_JOBS])
@pytest.mark.parametrize("options", [[], ["--redact"]])
def test_the_cause_the_operator_and_the_key(name, options):
    finding = skew_in(log_of(name), *options)
    assert (finding["cause"], finding["operator"], finding["key_columns"]) == TRUTHS[name]


@pytest.mark.parametrize(
    ("name", "words", "settings"),
    [
        ("iceberg_years", "Iceberg itself", ["spark.sql.adaptive.optimizeSkewsInRebalancePartitions.enabled=true"]),
        ("delta_writers", "MERGE itself", NO_REPARTITION),
        ("delta_writers_noaqe", "MERGE itself", NO_REPARTITION),
        ("delta_scd2", "a key of its own that matches nothing", []),
        ("late_broadcast", "hint the small side", ["spark.sql.adaptive.localShuffleReader.enabled=true"]),
        ("jdbc_strides", "quantiles", []),
        ("rdd_join_jvm", "Salt the hot ones", []),
        ("rdd_join_python", "Salt the hot ones", []),
        ("join_then_window", "Cure both", []),
        ("explode_aggregate", "repartition(61) before the explode", []),
    ],
)
def test_the_owners_lever_takes_the_place_of_a_rewrite(name, words, settings):
    finding = skew_in(log_of(name))
    assert (finding["fix"], finding["suggestion"]["settings"]) == (None, settings)
    assert words in finding["suggestion"]["text"]


def test_a_merge_shows_none_of_its_own_columns_and_keeps_deltas_extension():
    report = run("diagnose", log_of("delta_scd2"), "--no-data").stdout
    assert "_row_" not in report
    assert "--conf spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension,unskew.Extension" in report


def edited(name, folder, *changes):
    text = pyarrow.input_stream(log_of(name), compression="zstd").read().decode()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "log").write_text(text)
    return folder / "log"


def test_a_logs_own_extensions_never_become_a_command(tmp_path):
    log = edited("delta_scd2", tmp_path, ("io.delta.sql.DeltaSparkSessionExtension", "a;$(reboot)"))
    assert skew_in(log)["extension_options"][1] == "--conf spark.sql.extensions=YOUR_EXTENSIONS,unskew.Extension"


def test_icebergs_own_target_size_is_named(tmp_path):
    off = 'optimizeSkewsInRebalancePartitions.enabled":"false"'
    log = edited("iceberg_years", tmp_path, (off, off.replace("false", "true")), ("COL, 2097152", "COL, 402653184"))
    (setting,) = skew_in(log)["suggestion"]["settings"]
    assert setting.startswith("spark.sql.iceberg.advisory-partition-size=")


def test_a_key_is_counted_by_its_transform_or_left_to_the_user(tmp_path):
    assert "date_trunc('year', shipped) AS k1" in skew_in(log_of("iceberg_years"))["key_query"]
    assert (
        "YOUR_KEY(shipped)"
        in skew_in(edited("iceberg_years", tmp_path, ("YearsFunction$", "Bucket$"), ("YearsFunction.", "Int.")))[
            "key_query"
        ]
    )


def test_a_table_of_a_database_is_named_and_a_query_is_not(tmp_path):
    assert skew_in(log_of("jdbc_strides"))["tables"] == ["tickets"]
    query = edited("jdbc_strides", tmp_path, ("JDBCRelation(tickets)", "JDBCRelation((SELECT 'secret') q)"))
    assert "secret" not in json.dumps(skew_in(query))


def test_a_set_may_be_a_count():
    assert any("count(DISTINCT" in note for note in skew_in(log_of("exact_sets"))["fix"]["notes"])

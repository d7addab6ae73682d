"""Jobs as users write them, by the logs that `scenarios.record_field` keeps of `scenarios.field`."""

import json

import pyarrow
import pytest

from command import FIXTURES, recorded, refusal, run, run_json
from findings import on_a_cluster
from scenarios.field import FIELD_JOBS

NO_REPARTITION = ["spark.databricks.delta.merge.repartitionBeforeWrite.enabled=false"]
TRUTHS = {
    "iceberg_years": ("too_few_keys", "write", ["shipped"]),
    "iceberg_buckets": ("too_few_keys", "write", ["id"]),
    "delta_write": ("hot_key", "write", ["tier"]),
    "delta_update": ("uneven_input", "scan", []),
    "delta_delete": ("uneven_input", "scan", []),
    "self_join": ("join_explosion", "join", ["page"]),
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
    "wide_frames": ("hot_key", "window", ["account"]),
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
        ("join_then_window", "to what follows on account: a window", []),
        ("band_join", "put bins of it in the key", []),
        ("delta_update", "maxRecordsPerFile", []),
        ("delta_delete", "maxRecordsPerFile", []),
        ("explode_aggregate", "repartition(61) before the explode", []),
    ],
)
def test_the_owners_lever_takes_the_place_of_a_rewrite(name, words, settings):
    finding = skew_in(log_of(name))
    assert (finding["fix"], finding["suggestion"]["settings"]) == (None, settings)
    assert words in finding["suggestion"]["text"]


def test_a_merge_shows_none_of_its_own_columns_and_leaves_deltas_extension_alone(tmp_path):
    report = run("diagnose", on_a_cluster(log_of("delta_scd2"), tmp_path), "--no-data").stdout
    assert "_row_" not in report
    assert "--conf spark.plugins=unskew.Plugin" in report
    assert "spark.sql.extensions" not in report


def edited(name, folder, *changes):
    log = log_of(name) if name in TRUTHS else recorded(name)
    text = pyarrow.input_stream(log, compression="zstd").read().decode()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "log").write_text(text)
    return folder / "log"


def with_settings(name, folder, settings, *changes):
    given = json.dumps(settings | {"spark.unskew.slots": "32"})[:-1]
    return edited(name, folder, ('"Spark Properties":{', f'"Spark Properties":{given},'), *changes)


JAR = '"$(python -m unskew jar --spark 4.1)"'


@pytest.mark.parametrize(
    ("jars", "plugins", "options"),
    [
        (
            "/a.jar, s3://b/c.jar",
            "a.B",
            [f"--jars /a.jar,s3://b/c.jar,{JAR}", "--conf spark.plugins=a.B,unskew.Plugin"],
        ),
        ("/$(reboot).jar", "a;b", [f"--jars YOUR_JARS,{JAR}", "--conf spark.plugins=YOUR_PLUGINS,unskew.Plugin"]),
        ("https://me:secret@host/a.jar", "", [f"--jars YOUR_JARS,{JAR}", "--conf spark.plugins=unskew.Plugin"]),
    ],
)
def test_a_jobs_own_jars_and_plugins_stay_and_never_become_a_command(jars, plugins, options, tmp_path):
    log = with_settings("full_join", tmp_path, {"spark.jars": jars, "spark.plugins": plugins})
    assert skew_in(log)["extension_options"] == options


def test_the_jar_is_chosen_by_the_scala_version_too(tmp_path):
    log = with_settings("full_join", tmp_path, {}, ('"Spark Version":"4.1.', '"Spark Version":"3.5.'))
    log.write_text(
        log.read_text().replace('"JVM Information":{}', '"JVM Information":{"Scala Version":"version 2.13.8"}')
    )
    assert skew_in(log)["extension_options"][0] == '--jars "$(python -m unskew jar --spark 3.5 --scala 2.13)"'


@pytest.mark.parametrize("name", ["full_join", "collect_list"])
def test_an_extension_that_is_named_and_left_no_trace_has_failed_to_load(name, tmp_path):
    log = with_settings(name, tmp_path, {"spark.sql.extensions": "unskew.Extension"})
    assert skew_in(log)["extension"]["failed_to_load"]
    assert "its jar was missing" in " ".join(run("diagnose", log).stdout.split())


@pytest.mark.parametrize(("version", "is_denied"), [("4.1", True), ("4.2", False)])
def test_a_late_broadcast_join_is_split_from_4_2(version, is_denied, tmp_path):
    log = edited("late_broadcast", tmp_path, ('"Spark Version":"4.1', f'"Spark Version":"{version}'))
    assert ("late_broadcast" in [obstacle["reason"] for obstacle in skew_in(log)["aqe"]]) == is_denied


@pytest.mark.parametrize(("version", "is_advised"), [("4.2", False), ("4.3", True)])
def test_null_keys_are_spread_by_a_setting_from_4_3(version, is_advised, tmp_path):
    log = edited("null_join_aqe_off", tmp_path, ('"Spark Version":"4.1', f'"Spark Version":"{version}'))
    assert ("spreadNullJoinKeys.enabled=true" in run("diagnose", log, "--no-data").stdout) == is_advised


def test_icebergs_own_target_size_is_named(tmp_path):
    off = 'optimizeSkewsInRebalancePartitions.enabled":"false"'
    log = edited("iceberg_years", tmp_path, (off, off.replace("false", "true")), ("COL, 2097152", "COL, 402653184"))
    (setting,) = skew_in(log)["suggestion"]["settings"]
    assert setting.startswith("spark.sql.iceberg.advisory-partition-size=")


def test_a_key_is_counted_by_its_transform_or_left_to_the_user(tmp_path):
    assert "date_trunc('year', shipped) AS k1" in skew_in(log_of("iceberg_years"))["key_query"]
    assert "system.bucket(4, id) AS k1" in skew_in(log_of("iceberg_buckets"))["key_query"]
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


def test_deltas_own_columns_are_never_a_key():
    for name in ("delta_update", "delta_delete", "delta_scd2", "delta_writers"):
        findings = run_json("diagnose", log_of(name))["applications"][0]["findings"]
        keys = {column for finding in findings for column in finding["key_columns"]}
        assert not keys & {"_row_id_", "input_file_name()", "filePath"}


def test_a_merges_key_is_followed_into_its_source():
    assert (
        "UNION ALL SELECT NULL AS k1 FROM parquet.`file:/data/tables/moves`"
        in skew_in(log_of("delta_scd2"))["key_query"]
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("iceberg_years", "IcebergWrite(", "PaimonWrite(", "the table's connector asks"),
        ("jdbc_strides", "JDBCRelation(tickets)", "KafkaRelation(strategy=Subscribe[a])", "minPartitions"),
        ("rdd_group_by_key", '"Stage Name":"count at ', '"Stage Name":"count at HoodieJavaRDD.java ', "Hudi itself"),
    ],
)
def test_owners_that_were_not_recorded_are_known_by_their_names(name, old, new, words, tmp_path):
    assert words in skew_in(edited(name, tmp_path, (old, new)))["suggestion"]["text"]


def with_predicate(predicate, folder, join_type="Inner"):
    return edited(
        "band_join", folder, ("Inner, (abs((litres#3907 - sold_litres#3912)) <= 0.1)", f"{join_type}, {predicate}")
    )


def test_a_band_of_time_gets_bins_unless_its_copies_would_come_out(tmp_path):
    band = "((litres#3907 >= sold_litres#3912) AND (litres#3907 < sold_litres#3912 + INTERVAL '05' MINUTE))"
    assert "YOUR_UPPER_BOUND" in skew_in(with_predicate(band, tmp_path))["suggestion"]["code"]
    assert skew_in(with_predicate(band, tmp_path, "FullOuter"))["suggestion"] is None


@pytest.mark.parametrize(("kind", "code"), [("date", "floor(unix_date(litres) /"), ("string", None)])
def test_bins_suit_the_columns_type(kind, code, tmp_path):
    log = with_predicate(
        "((litres#3907 >= sold_litres#3912) AND (litres#3907 <= date_add(sold_litres#3912, 7)))", tmp_path
    )
    log.write_text(log.read_text().replace("litres:double", f"litres:{kind}"))
    suggestion = skew_in(log)["suggestion"]
    assert code in suggestion["code"] if code else suggestion is None


def test_redaction_hides_a_windows_literals_and_still_knows_unskews_queries(tmp_path):
    log = edited("running_sum", tmp_path, ("sum(amount#465)", "max(coalesce(amount#465, 8675309))"))
    assert "8675309" not in run("diagnose", log, "--redact").stdout
    log = edited("running_sum", tmp_path, ('"description":"save at', '"description":"collect at /a/unskew/_spark.py'))
    assert "no skew" in run("diagnose", log, "--redact").stdout


def test_a_further_predicate_makes_pairs_of_the_product(tmp_path):
    report = run("diagnose", with_predicate("(litres#3907 < sold_litres#3912)", tmp_path)).stdout
    assert "pairs to test" in report
    assert "puts out" not in report


def test_a_fix_that_cannot_give_a_third_has_no_figure():
    for log in (log_of("self_join"), recorded("join_after_union")):
        assert skew_in(log)["fix"]["is_suggestion"]
        assert "\n  effect " not in run("diagnose", log).stdout


def test_one_threshold_in_the_text_and_in_the_code():
    finding = skew_in(recorded("join_under_threshold"))
    assert finding["aqe"][0]["settings"] == [f"{key}={value}" for key, value in finding["fix"]["settings"].items()]


def test_a_query_from_sql_gets_sql(tmp_path):
    from_dbt = '"description":"save at', '"description":"/* dbt */ create table t as save at'
    assert "SET spark.sql.adaptive.enabled=true;" in run("diagnose", edited("join_aqe_off", tmp_path, from_dbt)).stdout
    assert skew_in(edited("full_join", tmp_path, from_dbt))["how_to_fix"] == (
        "unskew plan join file:/data/tables/orders file:/data/tables/customers --on customer_id --how full_outer "
        "--names orders,customers --emit sql"
    )


def test_only_the_code_is_emitted():
    assert run("diagnose", log_of("delta_writers"), "--emit", "sql").stdout == f"SET {NO_REPARTITION[0]};\n"
    assert run("diagnose", recorded("join_aqe_off"), "--emit", "scala").stdout.startswith("spark.conf.set(")
    assert "unskew.join(orders, customers" in refusal("diagnose", recorded("full_join"), "--emit", "sql")
    assert "no data skew" in refusal("diagnose", recorded("healthy"), "--emit", "sql")


def test_no_remedy_says_what_to_try_by_hand():
    assert skew_in(recorded("collect_list"))["advice"].startswith("by hand, with another result: ")


def test_a_setting_that_the_plugin_emptied_is_no_change(tmp_path):
    def settings_changed(plugins):
        after = with_settings("full_join", tmp_path, {"spark.plugins": plugins})
        return "spark.plugins: not set" in run("compare", recorded("full_join"), after).stdout

    assert [settings_changed(""), settings_changed("a.B")] == [False, True]

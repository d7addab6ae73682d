"""The extension's jar in the SQL shell, and beside Delta, Iceberg and Comet."""

import pytest

from hot_join import HOT, JOIN, SMALL, TOTALS, UNCHANGED, script, told
from packages import COMET, COMET_SETTINGS, DELTA, DELTA_SETTINGS, ICEBERG, fetching, with_extension
from scenarios.session import LOCAL_SETTINGS, logging_to
from servers import conf_options, run_checked, spark_script, submit


def test_the_sql_shell(tmp_path):
    options = conf_options(LOCAL_SETTINGS | SMALL | with_extension() | logging_to(tmp_path / "logs"))
    result = run_checked([spark_script("spark-sql"), *options, "-e", JOIN.format(f"({HOT})")], tmp_path)
    assert "\t".join(map(str, TOTALS)) in result.stdout
    assert any("UnskewArrange" in log.read_text() for log in (tmp_path / "logs").glob("[!.]*"))


@pytest.mark.skipif(not (DELTA and ICEBERG), reason="they have no release for this Spark")
def test_configure_keeps_the_extensions_of_spark_submit(tmp_path):
    extensions = [
        DELTA_SETTINGS["spark.sql.extensions"],
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    ]
    settings = SMALL | DELTA_SETTINGS | fetching(tmp_path, DELTA, ICEBERG)
    settings |= {
        "spark.sql.extensions": ",".join(extensions),
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": tmp_path / "ice",
    }
    job = script(
        "import unskew\nspark = unskew.configure(SparkSession.builder).getOrCreate()",
        f"spark.sql('CREATE TABLE lake USING delta AS {HOT}')",
        f"spark.sql('CREATE TABLE ice.db.berg USING iceberg AS {HOT}')",
        "report('lake'); report('ice.db.berg'); print(spark.conf.get('spark.sql.extensions'))",
    )
    result = submit(job, tmp_path, settings)
    assert told(result) == [[TOTALS, True]] * 2
    assert ",".join([*extensions, "unskew.Extension"]) in result.stdout


@pytest.mark.skipif(not COMET, reason="Comet has no release for this Spark")
def test_under_comet_it_changes_nothing_and_says_so_once(tmp_path):
    settings = (
        COMET_SETTINGS | SMALL | with_extension(COMET_SETTINGS["spark.sql.extensions"]) | fetching(tmp_path, COMET)
    )
    job = script(UNCHANGED, f"spark.sql('CREATE TABLE hot USING parquet AS {HOT}')", "report('hot'); report('hot')")
    result = submit(job, tmp_path, settings)
    assert told(result) == [[TOTALS, False]] * 2
    assert (result.stdout + result.stderr).count("unskew does nothing under a columnar engine") == 1

"""The extension's jar as users load it. Its rules are tested on the JVM, in extension/src/test."""

import json
import sys

import pyspark
import pytest

import unskew
from command import run_json
from packages import COMET, COMET_SETTINGS, DELTA, DELTA_SETTINGS, ICEBERG, fetching, with_extension
from scenarios.session import LOCAL_SETTINGS, logging_to
from servers import conf_options, connect_server, run_checked, spark_script, submit

SMALL = {
    "spark.sql.autoBroadcastJoinThreshold": "-1",
    "spark.sql.shuffle.partitions": "16",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "16k",
    "spark.sql.adaptive.coalescePartitions.minPartitionSize": "1k",
    "spark.unskew.slots": "32",
    "spark.log.level": "WARN",
}
HOT = "SELECT if(id % 10 > 0, 7, id % 500) AS k, id AS v FROM range(0, 40000, 1, 8)"
JOIN = "SELECT count(*), sum(v), count(id) FROM {} FULL JOIN range(0, 900, 1, 2) ON k = id"
# Of the 900 ids, 7 and the 50 multiples of ten below 500 have a match.
TOTALS = [40_000 + 900 - 51, sum(range(40_000)), 40_000 + 900 - 51]
REPORT = """
def report(source):
    result = spark.sql({join!r}.format(source))
    totals = list(result.collect()[0])
    print("told", json.dumps([totals, "UnskewArrange" in result._jdf.queryExecution().executedPlan().toString()]))
"""


def script(start, *lines):
    header = "import json\nfrom pyspark.sql import SparkSession\n"
    return "\n".join([header, start, REPORT.format(join=JOIN), *(lines or [f"report('({HOT})')"])])


UNCHANGED = "spark = SparkSession.builder.getOrCreate()"


def told(result):
    """For each query, its totals and whether it was balanced."""
    return [json.loads(line[5:]) for line in result.stdout.splitlines() if line.startswith("told ")]


def test_an_unchanged_script_is_balanced_and_its_log_can_be_read(tmp_path):
    settings = SMALL | with_extension() | logging_to(tmp_path / "logs") | {"spark.log.level": "INFO"}
    result = submit(script(UNCHANGED), tmp_path, settings)
    assert told(result) == [[TOTALS, True]]
    assert "unskew balanced the left side of the full outer join on k" in result.stdout + result.stderr
    (application,) = run_json("diagnose", tmp_path / "logs")["applications"]
    assert {finding["cause"] for finding in application["findings"]} & {"hot_key", "split_by_extension"} == {
        "split_by_extension"
    }


def test_the_sql_shell(tmp_path):
    options = conf_options(LOCAL_SETTINGS | SMALL | with_extension() | logging_to(tmp_path / "logs"))
    result = run_checked([spark_script("spark-sql"), *options, "-e", JOIN.format(f"({HOT})")], tmp_path)
    assert "\t".join(map(str, TOTALS)) in result.stdout
    assert any("UnskewArrange" in log.read_text() for log in (tmp_path / "logs").glob("[!.]*"))


@pytest.mark.skipif(pyspark.__version__ < "4", reason="PySpark 3 does not bring Spark Connect's server")
def test_a_connect_server(tmp_path):
    client = f"""
import sys
from pyspark.sql import SparkSession
print(list(SparkSession.builder.remote(sys.argv[1]).getOrCreate().sql({JOIN.format(f"({HOT})")!r}).collect()[0]))"""
    with connect_server(tmp_path, LOCAL_SETTINGS | SMALL | with_extension() | {"spark.log.level": "INFO"}) as address:
        assert run_checked([sys.executable, "-c", client, address], tmp_path).stdout.strip() == str(TOTALS)
    assert "unskew balanced" in (tmp_path / "connect.log").read_text()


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


def test_configure_in_plain_python_keeps_the_builders_jars(tmp_path):
    (tmp_path / "own.jar").write_bytes(b"PK\x05\x06" + bytes(18))
    settings = LOCAL_SETTINGS | SMALL | {"spark.jars": str(tmp_path / "own.jar")}
    start = f"import unskew\nspark = unskew.configure(SparkSession.builder.config(map={settings!r})).getOrCreate()"
    result = run_checked([sys.executable, "-c", script(start) + "\nprint(spark.conf.get('spark.jars'))"], tmp_path)
    assert told(result) == [[TOTALS, True]]
    assert f"{tmp_path / 'own.jar'},{unskew.jar()}" in result.stdout


@pytest.mark.skipif(not COMET, reason="Comet has no release for this Spark")
def test_under_comet_it_changes_nothing_and_says_so_once(tmp_path):
    settings = (
        COMET_SETTINGS | SMALL | with_extension(COMET_SETTINGS["spark.sql.extensions"]) | fetching(tmp_path, COMET)
    )
    job = script(UNCHANGED, f"spark.sql('CREATE TABLE hot USING parquet AS {HOT}')", "report('hot'); report('hot')")
    result = submit(job, tmp_path, settings)
    assert told(result) == [[TOTALS, False]] * 2
    assert (result.stdout + result.stderr).count("unskew does nothing under a columnar engine") == 1


def test_the_jar_is_the_one_for_the_version(tmp_path):
    command = [sys.executable, "-m", "unskew", "jar"]
    assert run_checked(command, tmp_path).stdout.endswith(f"unskew-spark-{pyspark.__version__[:3]}.jar\n")
    assert unskew.jar(f"{pyspark.__version__[:3]}.9-amzn-0") == unskew.jar()
    with pytest.raises(unskew.UnskewError, match=r"no jar of the extension fits Spark 3\.3; there are jars for"):
        unskew.jar("3.3.4")

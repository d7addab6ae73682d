"""A platform's two lines in spark-defaults.conf, under jobs that have options of their own; and `--packages`."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pyspark
import pytest

import unskew
from hot_join import HOT, JOIN, SMALL, TOTALS, UNCHANGED, script, told
from packages import DELTA, DELTA_SETTINGS, ICEBERG, fetching
from servers import conf_options, connect_server, run_checked, spark_script, standalone_cluster

ROOT = Path(__file__).parents[2]


@pytest.fixture
def platform(tmp_path, monkeypatch):
    (tmp_path / "conf").mkdir()
    jar = shutil.copy(unskew.jar(), tmp_path / "conf")
    lines = f"spark.driver.extraClassPath {jar}\nspark.plugins.defaultList unskew.Plugin\n"
    (tmp_path / "conf" / "spark-defaults.conf").write_text(lines)
    monkeypatch.setenv("SPARK_CONF_DIR", str(tmp_path / "conf"))


@pytest.fixture(params=["local", "standalone"])
def master(request, tmp_path):
    if request.param == "local":
        yield "local[2]"
    else:
        with standalone_cluster(tmp_path, ["127.0.0.1"]) as address:
            yield address


def submitted(folder, master, settings, *lines, **environment):
    (folder / "job.py").write_text(script(UNCHANGED, *lines))
    options = conf_options(SMALL | {"spark.master": master, "spark.ui.enabled": "false"} | settings)
    return told(run_checked([spark_script("spark-submit"), *options, "job.py"], folder, **environment))


@pytest.mark.skipif(not (DELTA and ICEBERG), reason="they have no release for this Spark")
def test_a_job_with_its_own_jars_extensions_and_plugins(master, platform, tmp_path):
    own = DELTA_SETTINGS | fetching(tmp_path, DELTA, ICEBERG) | {"spark.plugins": ""}
    own |= {
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": tmp_path / "ice",
    }
    lines = [
        line
        for table, form in (("lake", "delta"), ("ice.db.berg", "iceberg"))
        for line in (f"spark.sql('CREATE TABLE {table} USING {form} AS {HOT}')", f"report('{table}')")
    ]
    assert submitted(tmp_path, master, own, *lines) == [[TOTALS, True]] * 2


def test_a_jar_among_sparks_own_survives_a_jobs_class_path(master, tmp_path):
    home, installed = tmp_path / "spark", Path(pyspark.__file__).parent
    for folder in ("jars", "conf"):
        (home / folder).mkdir(parents=True)
    for source in [installed / "bin", installed / "python"]:
        (home / source.name).symlink_to(source)
    for jar in [*(installed / "jars").glob("*.jar"), unskew.jar()]:
        (home / "jars" / jar.name).symlink_to(jar)
    (home / "conf" / "spark-defaults.conf").write_text("spark.plugins.defaultList unskew.Plugin\n")
    own = {"spark.driver.extraClassPath": tmp_path, "spark.plugins": ""}
    assert submitted(tmp_path, master, own, SPARK_HOME=str(home)) == [[TOTALS, True]]


def test_a_context_that_is_started_again_from_the_old_settings(master, platform, tmp_path):
    stop = "conf = spark.sparkContext.getConf(); spark.stop()"
    start = "spark = SparkSession.builder.config(conf=conf).getOrCreate()"
    assert submitted(tmp_path, master, {}, stop, start, f"report('({HOT})')") == [[TOTALS, True]]


@pytest.mark.parametrize("is_another", [False, True])
def test_a_job_that_brings_the_jar_too(is_another, platform, tmp_path):
    jar = shutil.copy(unskew.jar(), tmp_path)
    if is_another:
        with zipfile.ZipFile(jar, "a") as archive:
            archive.writestr("unskew/Later.class", "of a later release")
    assert submitted(tmp_path, "local[2]", {"spark.jars": jar}) == [[TOTALS, not is_another]]


def test_the_variable_turns_it_off_whatever_the_job_says(master, platform, tmp_path):
    own = {"spark.sql.extensions": "unskew.Extension", "spark.unskew.mode": "fix"}
    assert submitted(tmp_path, master, own, UNSKEW_DISABLED="true") == [[TOTALS, False]]


@pytest.mark.skipif(pyspark.__version__ < "4", reason="PySpark 3 does not bring Spark Connect's server")
def test_a_connect_server(master, platform, tmp_path):
    client = f"""
import sys
from pyspark.sql import SparkSession
print(list(SparkSession.builder.remote(sys.argv[1]).getOrCreate().sql({JOIN.format(f"({HOT})")!r}).collect()[0]))"""
    settings = SMALL | {"spark.master": master, "spark.ui.enabled": "false", "spark.log.level": "INFO"}
    with connect_server(tmp_path, settings) as address:
        assert run_checked([sys.executable, "-c", client, address], tmp_path).stdout.strip() == str(TOTALS)
    assert "unskew balanced" in (tmp_path / "connect.log").read_text()


def test_packages_from_the_built_repository(tmp_path):
    run_checked([sys.executable, "packaging/make_repository.py", tmp_path / "maven", unskew.jar()], ROOT)
    (pom,) = (tmp_path / "maven").rglob("*.pom")
    coordinates = ":".join(re.findall(r"<(?:groupId|artifactId|version)>(.*?)<", pom.read_text()))
    (tmp_path / "ivy.xml").write_text(f"""<ivysettings><settings defaultResolver="own"/><resolvers>
        <ibiblio name="own" m2compatible="true" root="{(tmp_path / "maven").as_uri()}"/></resolvers></ivysettings>""")
    settings = {
        "spark.jars.packages": coordinates,
        "spark.jars.ivySettings": tmp_path / "ivy.xml",
        "spark.jars.ivy": tmp_path / "ivy",
        "spark.plugins": "unskew.Plugin",
    }
    assert submitted(tmp_path, "local[2]", settings) == [[TOTALS, True]]

"""The two wheels and the git URL, each installed outside the checkout."""

import os
import re
import subprocess
import sys
import zipfile

import pytest

from manual import ROOT
from scenarios.session import LOCAL_SETTINGS, SCALED_SETTINGS, logging_to

JOB = """
from pyspark.sql import SparkSession
import unskew

spark = unskew.configure(SparkSession.builder.config(map={settings})).getOrCreate()
orders = spark.range(0, 1_000_000, 1, 8).selectExpr("xxhash64(id) AS id", "if(id % 2 = 0, 0, id) AS k")
joined = orders.join(spark.range(1000).toDF("k"), "k", "full")
joined.write.format("noop").mode("overwrite").save()
print(unskew.__file__, unskew.verify(joined, joined).equal)
try:
    print(unskew.diagnose({logs!r}))
except unskew.UnskewError as error:
    print(error)
"""


@pytest.fixture(scope="module")
def wheels():
    subprocess.run(["make", "-C", ROOT, "wheel"], check=True)
    return {wheel.stem.rpartition("-")[2].partition("_")[0]: wheel for wheel in (ROOT / "dist").glob("*.whl")}


def test_no_binary_needs_more_than_the_tag_says(wheels, tmp_path):
    promised = int(re.findall(r"manylinux_2_(\d+)", wheels["manylinux"].name)[0])
    with zipfile.ZipFile(wheels["manylinux"]) as archive:
        archive.extractall(tmp_path)
    needs = subprocess.check_output(["readelf", "-V", *tmp_path.glob("unskew/_native/*/*")], text=True)
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", needs))) <= promised <= 26


@pytest.mark.parametrize(
    ("kind", "words"),
    [("manylinux", "split_by_extension"), ("any", "needs the unskew executable"), ("git", "split_by_extension")],
)
def test_it_balances_an_unchanged_job(kind, words, wheels, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name not in ("UNSKEW", "PYTHONPATH")}
    source = wheels.get(kind, f"git+{ROOT.as_uri()}")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path / "site", source]
    subprocess.run(install, env=environment, check=True)
    settings = LOCAL_SETTINGS | SCALED_SETTINGS | logging_to(tmp_path / "logs") | {"spark.unskew.slots": "32"}
    job = [sys.executable, "-c", JOB.format(settings=settings, logs=str(tmp_path / "logs"))]
    output = subprocess.check_output(job, cwd=tmp_path, env=environment | {"PYTHONPATH": "site"}, text=True)
    assert "site/unskew/__init__.py True" in output
    assert words in output

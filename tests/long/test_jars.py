"""Each jar on the Spark of `SPARK=`. One that is for another must not keep a session from starting."""

import re
from pathlib import Path

import pytest

import unskew
from hot_join import SMALL
from servers import run_checked, submit

ROOT = Path(__file__).parents[2]
VERSIONS = re.findall(r"<id>spark-(.*)</id>", (ROOT / "extension" / "pom.xml").read_text())
JOB = """
from pyspark.sql import SparkSession
import unskew

spark = SparkSession.builder.getOrCreate()
hot = spark.range(0, 40_000, 1, 8).selectExpr("if(id % 10 > 0, 7, id % 500) AS id", "xxhash64(id) AS v")
for session in (spark, spark.newSession()):
    print("rows", hot.join(session.range(900), "id", "full").selectExpr("count(*)", "max(v)").first()[0])
print("findings", len(unskew.diagnose(spark, read_data=False).findings))
"""


@pytest.mark.parametrize("version", VERSIONS)
def test_a_jar_works_or_says_once_that_it_does_nothing(version, tmp_path):
    jar = f"build/extension/unskew-spark-{version}.jar"
    run_checked(["make", "SPARK=4.1", jar], ROOT)
    settings = SMALL | {
        "spark.jars": ROOT / jar,
        "spark.plugins": "unskew.Plugin",
        "spark.ui.enabled": "true",
        "spark.log.level": "INFO",
    }
    result = submit(JOB, tmp_path, settings)
    said = result.stdout + result.stderr
    fits = unskew.jar().name == Path(jar).name
    assert result.stdout.count("rows 40849\n") == 2
    assert ("unskew balanced" in said, said.count("unskew does nothing")) == (fits, 0 if fits else 1)

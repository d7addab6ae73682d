"""Jobs on Delta tables, whose folders hold dead files, through the Delta Lake that Maven has for this Spark."""

import json

import pytest

from command import run
from packages import DELTA, DELTA_SETTINGS, fetching
from scenarios.session import SCALED_SETTINGS, logging_to
from servers import submit

JOB = """
import json, os, subprocess, sys
from pyspark.sql import SparkSession
import unskew

spark = SparkSession.builder.getOrCreate()
rows = spark.range(0, 400_000, 1, 4).selectExpr(
    "xxhash64(id) AS id", "CASE WHEN id % 10 < 5 THEN 'GONE' WHEN id % 10 < 8 THEN 'VIP' ELSE string(id) END AS k"
)
features = {"delta.enableDeletionVectors": "true", "delta.columnMapping.mode": "name"}
rows.write.format("delta").options(**features).saveAsTable("orders")
spark.sql("DELETE FROM orders WHERE k = 'GONE'")
names = os.path.abspath("names")
spark.range(50_000).selectExpr("if(id = 0, 'VIP', string(id)) AS k").write.format("delta").save(names)
profile = unskew.profile(spark.table("orders"), "k")
spark.table("orders").join(spark.read.format("delta").load(names), "k", "full").write.parquet("joined")

def named():
    return [[key.values, key.rows, key.evidence] for each in unskew.diagnose("logs").findings
            for key in each.hot_keys]

# With its folder out of reach, only Spark can count the table.
through_spark = unskew.diagnose("logs", spark, map_paths={sys.argv[1]: "nowhere"}).findings[0].hot_keys
spark.sql("DELETE FROM orders WHERE k = 'VIP'")
after_a_delete = named()
printed = {"spark": spark}
plan = [os.environ["UNSKEW"], "plan", "repartition", sys.argv[1], "--by", "k", "--version", "1", "--emit"]
exec(subprocess.check_output([*plan, "pyspark"], text=True), printed)
*setup, query = subprocess.check_output([*plan, "sql"], text=True).strip().removesuffix(";").split(";")
for statement in setup:
    spark.sql(statement)
print(json.dumps({
    "profile": [profile.rows, [[key.values, key.rows] for key in profile.hot_keys]],
    "through_spark": [[key.values, key.rows, key.evidence] for key in through_spark],
    "after_a_delete": after_a_delete,
    "printed": [printed["result"].count(), spark.sql(query).count()],
}))
"""


@pytest.mark.skipif(not DELTA, reason="Delta Lake has no release for this Spark")
def test_the_rows_that_the_job_read_are_counted(tmp_path):
    settings = SCALED_SETTINGS | logging_to(tmp_path / "logs") | DELTA_SETTINGS | fetching(tmp_path, DELTA)
    orders = tmp_path / "spark-warehouse" / "orders"
    told = json.loads(submit(JOB, tmp_path, settings, orders).stdout.splitlines()[-1])
    assert told["profile"] == [200_000, [[["VIP"], 120_000]]]
    assert told["through_spark"] == told["after_a_delete"] == [[["VIP"], 120_000, "confirmed"]]
    assert told["printed"] == [200_000, 200_000]

    for commit in (orders / "_delta_log").glob("*.json"):
        commit.write_text(commit.read_text().replace('"timestamp":1', '"timestamp":9'))
    assert "no longer holds the version that the job read" in run("diagnose", tmp_path / "logs", "--all").stdout

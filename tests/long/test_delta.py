"""Jobs on Delta tables, whose folders hold dead files, through the Delta Lake that Maven has for this Spark."""

import json
import re

import pyarrow.parquet as pq
import pytest

from command import run, run_json
from packages import DELTA, DELTA_SETTINGS, fetching
from scenarios.session import SCALED_SETTINGS, logging_to
from servers import submit

pytestmark = pytest.mark.skipif(not DELTA, reason="Delta Lake has no release for this Spark")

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


MERGE = """
import sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.range(0, 1000).selectExpr("id", "'old' AS v").write.format("delta").saveAsTable("target")
parts = "SELECT id FROM range(0, 900000, 1, 1) UNION ALL SELECT id FROM range(900000, 1000000, 1, 15)"
source = f"SELECT {sys.argv[1]} id, md5(string(id)) AS v FROM ({parts}) WHERE rand(1) < 2"
spark.sql(f'''MERGE INTO target t USING ({source}) s ON t.id = s.id
              WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *''')
print(spark.table("target").selectExpr("count(*)", "sum(hash(*))").first())
"""
SCAN = """
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
for start, end, files in ((0, 900_000, 1), (900_000, 1_000_000, 15)):
    rows = spark.range(start, end, 1, files).selectExpr("id", "md5(string(id)) AS v")
    rows.write.format("delta").mode("append").saveAsTable("target")
print(spark.table("target").selectExpr("count(*)", "sum(hash(sha2(v, 512)))").first())
"""


def printed_and_advised(job, folder, *arguments, **more):
    settings = SCALED_SETTINGS | logging_to(folder / "logs") | DELTA_SETTINGS | fetching(folder, DELTA) | more
    printed = submit(job, folder, settings, *arguments).stdout.splitlines()[-1]
    findings = run_json("diagnose", folder / "logs")["applications"][0]["findings"]
    return printed, " ".join(each["suggestion"]["text"] for each in findings if each["suggestion"])


def test_the_hint_evens_out_the_source_of_a_merge(tmp_path):
    result, advice = printed_and_advised(MERGE, tmp_path / "plain", "")
    assert "A REBALANCE hint" in advice
    assert printed_and_advised(MERGE, tmp_path / "advised", "/*+ REBALANCE */") == (result, "")


def test_the_setting_evens_out_the_files_of_a_table(tmp_path):
    result, advice = printed_and_advised(SCAN, tmp_path / "plain")
    setting, most = re.search(r"(\S+maxRecordsPerFile)=(\d+)", advice).groups()
    assert printed_and_advised(SCAN, tmp_path / "advised", **{setting: most})[0] == result
    files = (tmp_path / "advised" / "spark-warehouse" / "target").glob("*.parquet")
    assert max(pq.read_metadata(file).num_rows for file in files) == int(most) < 900_000 / 10

"""A fix on executors that are processes of their own."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyspark
import pytest

import unskew
from packages import with_extension
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to
from scenarios.tables import Tables
from servers import standalone_cluster, submit, wait_until


def executors_below(pid):
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            if b"CoarseGrainedExecutorBackend" in Path(f"/proc/{child}/cmdline").read_bytes():
                yield child
            else:
                yield from executors_below(child)


def cluster(tmp_path, settings):
    home = tmp_path / "home"
    home.mkdir()
    (home / "jars").symlink_to(Path(pyspark.__file__).parent / "jars")
    own = {"spark.master": "local-cluster[2, 1, 1024]", "spark.testing": "true", "spark.test.home": str(home)}
    return SCALED_SETTINGS | logging_to(tmp_path / "logs") | own | {"spark.sql.shuffle.partitions": "32"} | settings


def test_a_salted_join_survives_the_loss_of_an_executor(tables, tmp_path):
    with local_spark("cluster", cluster(tmp_path, {"spark.sql.adaptive.enabled": "false"})) as spark:
        t = Tables(spark, tables)
        # After a shuffle of their own, the rows come in another order when they are computed again.
        orders, customers = t.orders("customer_id").repartition(8, "order_id"), t.customers()
        fixed = unskew.join(orders, customers, "customer_id", remedy="salt")
        tracker = spark.sparkContext.statusTracker()

        def is_joining():
            stages = [tracker.getStageInfo(stage) for stage in tracker.getActiveStageIds()]
            return any(stage and stage.numTasks == 32 and stage.numCompletedTasks >= 2 for stage in stages)

        with ThreadPoolExecutor() as pool:
            writing = pool.submit(fixed.write.parquet, str(tmp_path / "result"))
            wait_until(is_joining, "the join to read its shuffle")
            os.kill(next(executors_below(os.getpid())), signal.SIGKILL)
            writing.result()
        assert unskew.verify(orders.join(customers, "customer_id"), spark.read.parquet(str(tmp_path / "result"))).equal
    (log,) = (tmp_path / "logs").iterdir()
    assert '"Reason":"FetchFailed"' in log.read_text()


# The first task that has hot rows kills its own executor, or dawdles until a copy of it has finished.
PIECES_JOB = """
import os, signal, sys, time
from pathlib import Path
from pyspark.sql import SparkSession, functions as F
import unskew

spark = SparkSession.builder.getOrCreate()
orders = spark.range(0, 60_000, 1, 4).repartition(3, "id").selectExpr("id", "if(id % 10 > 0, 7, id % 5000) AS k")
customers = spark.range(0, 9000, 1, 2).selectExpr("id % 6000 AS j", "id AS n")
folder, trouble_kind = Path(sys.argv[1]), sys.argv[2]
if sys.argv[3] == "join":
    rows = orders.join(customers, F.expr("k = j AND (id + n) % 3 > 0"), "full")
elif sys.argv[3] == "sums":
    # Each piece's partial sums are stored, and end in other digits when its blocks come in another order.
    joined = orders.join(customers.where("j = n"), F.expr("k = j"))
    rows = joined.groupBy("k", F.expr("id % 40 AS part")).agg(F.expr("round(sum(1 / (id + 7)), 9) AS n"))
elif sys.argv[3] == "window":
    by_id = "OVER (PARTITION BY k ORDER BY id)"
    rows = orders.selectExpr("*", f"lag(id) {by_id} AS before").selectExpr("*", f"sum(id - before) {by_id} AS n")
else:
    rows = orders.withColumn("n", F.lit(0)).repartition("k")

@F.udf("boolean")
def trouble(k, n):
    if k == 7 and n is not None and not (folder / "troubled").exists():
        (folder / "troubled").touch()
        if trouble_kind == "kill":
            daemon = Path(f"/proc/{os.getppid()}/stat").read_text()
            os.kill(int(daemon.rpartition(")")[2].split()[1]), signal.SIGKILL)
        else:
            time.sleep(120)
    return True

rows.withColumn("ok", trouble("k", "n")).write.parquet(str(folder / "result"))
spark.conf.set("spark.unskew.mode", "off")
print(unskew.verify(rows.withColumn("ok", F.lit(True)), spark.read.parquet(str(folder / "result"))))
"""
OPERATORS = {
    "join": ["UnskewSieve", "UnskewReadStored"],
    "sums": ["UnskewReadStored"],
    "window": ["UnskewCarry"],
    "write": ["UnskewSieve", "UnskewReadStored"],
}


def check_pieces(tmp_path, query, trouble, sign, settings):
    settings |= with_extension() | {
        "spark.sql.autoBroadcastJoinThreshold": "-1",
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": "48k",
        "spark.default.parallelism": "8",
        "spark.unskew.slots": "8",
        "spark.speculation": "true",
        "spark.speculation.quantile": "0.5",
        "spark.speculation.efficiency.enabled": "false",
    }
    assert (
        "equal: the same schema"
        in submit(PIECES_JOB, tmp_path, cluster(tmp_path, settings), tmp_path, trouble, query).stdout
    )
    (log,) = (tmp_path / "logs").glob("[!.]*")
    for expected in (*OPERATORS[query], sign):
        assert expected in log.read_text(), expected


@pytest.mark.parametrize("query", OPERATORS)
def test_the_extensions_pieces_survive_the_loss_of_an_executor(query, tmp_path):
    check_pieces(tmp_path, query, "kill", '"Reason":"FetchFailed"', {})


def test_the_extensions_pieces_may_run_twice_at_once(tmp_path):
    """Spark starts a copy of a slow task only on another host, so the workers have two loopback addresses."""
    with standalone_cluster(tmp_path, ["127.0.0.1", "127.0.0.2"]) as master:
        check_pieces(tmp_path, "join", "dawdle", '"Speculative":true', {"spark.master": master})

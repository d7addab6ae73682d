"""Records the logs of the field jobs.

python -m scenarios.record_field FIXTURES
"""

import os
import sys
import tempfile
from pathlib import Path

import pyarrow

from packages import DELTA, ICEBERG, fetching
from scenarios.field import FIELD_JOBS, PARTITIONS, FieldJob
from scenarios.field_tables import Site, write_field_tables
from scenarios.record import scrub
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to


def run(job: FieldJob, root: Path, work: Path) -> Path:
    """Returns its log."""
    settings = SCALED_SETTINGS | {
        "spark.sql.shuffle.partitions": str(PARTITIONS),
        "spark.sql.warehouse.dir": str(work / "warehouse"),
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(work / "lake"),
        **job.settings,
    }
    if job.prepare:
        with local_spark("prepare", settings) as spark:
            job.prepare(Site(spark, root, work))
    with local_spark(job.name, settings | logging_to(work / "log")) as spark:
        job.run(Site(spark, root, work))
    (log,) = (work / "log").glob("[!.]*")
    return log


def record(fixtures: Path, work: Path) -> None:
    (fixtures / "field").mkdir(exist_ok=True)
    os.chdir(work)  # Derby writes its own log there.
    with local_spark("tables", fetching(work, DELTA, ICEBERG)) as spark:
        write_field_tables(spark, work / "tables")
    for job in FIELD_JOBS:
        log = scrub(run(job, work / "tables", work / job.name).read_bytes(), work)
        (fixtures / "field" / f"{job.name}.zstd").write_bytes(pyarrow.Codec("zstd", 19).compress(log, asbytes=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="unskew-") as scratch:
        record(Path(sys.argv[1]).resolve(), Path(scratch))

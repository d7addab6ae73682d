"""A local Spark whose byte thresholds are scaled down to suit the scenario tables."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from pyspark.sql import SparkSession

# Spark's defaults divided by 64, so that two million rows behave like a table of 128 million.
SCALED_SETTINGS = {
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "4m",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes": "1m",
    "spark.sql.adaptive.coalescePartitions.minPartitionSize": "16k",
    "spark.sql.autoBroadcastJoinThreshold": "160k",
    "spark.sql.files.openCostInBytes": "128m",  # One map task per file.
}

LOCAL_SETTINGS = {
    "spark.master": "local[2]",
    "spark.driver.memory": "3g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.log.level": "OFF",
}


def logging_to(folder: Path) -> dict[str, str]:
    """The settings that write one uncompressed event log file into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    return {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": folder.as_uri(),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
    }


@contextmanager
def local_spark(name: str, settings: Mapping[str, str]) -> Iterator[SparkSession]:
    """A new application. Applications of one process share a JVM, but no settings."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", PYSPARK_PYTHON=sys.executable)
    chosen = LOCAL_SETTINGS | dict(settings)
    spark = SparkSession.builder.appName(name).config(map={**chosen}).getOrCreate()
    system = spark.sparkContext._jvm.System  # type: ignore[union-attr]
    try:
        yield spark
    finally:
        spark.stop()
        # The first application's settings become system properties, which later ones would inherit.
        for key in chosen:
            system.clearProperty(key)


def with_ui(name: str, port: int) -> AbstractContextManager[SparkSession]:
    ui = {"spark.ui.enabled": "true", "spark.ui.port": str(port), "spark.executor.heartbeatInterval": "1s"}
    return local_spark(name, SCALED_SETTINGS | ui | {"spark.sql.execution.interruptOnCancel": "true"})

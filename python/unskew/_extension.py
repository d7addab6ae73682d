"""Finds the Spark extension's jar, turns it on, and asks it for its records."""

from __future__ import annotations

import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unskew._bridge import UnskewError, UnskewWarning

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_PACKAGE = Path(__file__).resolve().parent
_EXTENSIONS, _JARS = "spark.sql.extensions", "spark.jars"
_CLASS = "unskew.Extension"


def jar(spark_version: str | None = None) -> Path:
    """The extension's jar for a version of Spark, such as "3.5" or "4.1.2". By default, for the installed PySpark."""
    if spark_version is None:
        try:
            from pyspark import __version__ as spark_version
        except ModuleNotFoundError:
            raise UnskewError("PySpark is not installed, so name Spark's version, as in --spark 4.1") from None
    minor = re.match(r"\d+\.\d+", str(spark_version).strip())
    if not minor:
        raise UnskewError(f"{spark_version!r} is no version of Spark; write it as 3.5 or 4.1.2")
    folders = _PACKAGE / "_jars", _PACKAGE.parents[1] / "build" / "extension"
    jars = {path.stem.rpartition("-")[2]: path for folder in folders for path in folder.glob("unskew-spark-*.jar")}
    if minor[0] not in jars:
        others = f"there are jars for Spark {', '.join(sorted(jars))}" if jars else "`make build` builds one"
        raise UnskewError(f"no jar of the extension fits Spark {minor[0]}; {others}")
    return jars[minor[0]]


def configure(builder: SparkSession.Builder) -> SparkSession.Builder:
    """Adds the extension to a session that is still to be created: `configure(SparkSession.builder).getOrCreate()`.

    It keeps the jars and extensions of the builder, of spark-submit and of spark-defaults.conf.
    """
    _require_own_jvm(builder._options)
    ours = {_JARS: str(jar()), _EXTENSIONS: _CLASS}
    create = builder.getOrCreate

    def add_ours(inherited: dict[str, str]) -> None:
        for key, item in ours.items():
            listed = _others(builder._options.get(key), item) or _others(inherited.get(key), item)
            builder.config(key, ",".join([*listed, item]))

    # Only a running JVM knows what spark-submit and spark-defaults.conf have set, which the builder would override.
    def create_with_extension() -> SparkSession:
        _require_own_jvm(builder._options)
        theirs = {key: ",".join(_others(builder._options.pop(key, None), item)) for key, item in ours.items()}
        builder.config(map={key: listed for key, listed in theirs.items() if listed})
        add_ours(_start_jvm(builder._options, ours[_JARS]))
        return create()

    add_ours({})
    builder.getOrCreate = create_with_extension  # type: ignore[method-assign]
    return builder


def _others(listed: str | None, ours: str) -> list[str]:
    return [item.strip() for item in (listed or "").split(",") if item.strip() not in ("", ours)]


def _require_own_jvm(options: dict[str, Any]) -> None:
    from pyspark.sql.utils import is_remote

    if "spark.remote" in options or is_remote():
        raise UnskewError(
            f"with Spark Connect, start the server with --jars JAR --conf {_EXTENSIONS}={_CLASS}; "
            "`python -m unskew jar --spark VERSION` names the jar"
        )


def _start_jvm(options: dict[str, Any], jar_path: str) -> dict[str, str]:
    """Starts it as the builder would, unless it runs already, and gives it the jar. Returns its settings."""
    from pyspark import SparkConf, SparkContext

    running = SparkContext._active_spark_context
    if running and _CLASS not in running.getConf().get(_EXTENSIONS, ""):
        warnings.warn("Spark runs already, without the extension; stop it first", UnskewWarning, stacklevel=3)
    SparkContext._ensure_initialized(conf=SparkConf().setAll(list(options.items())))
    jvm: Any = SparkContext._jvm
    jvm.Thread.currentThread().getContextClassLoader().addURL(jvm.java.io.File(jar_path).toURI().toURL())
    return dict(SparkConf().getAll())


def recent_records(spark: SparkSession) -> list[str]:
    """The extension's records in a classic session, as lines of an event log. There are none without the extension."""
    from py4j.java_gateway import JavaClass
    from py4j.protocol import Py4JError

    context: Any = spark.sparkContext
    try:
        events = context._jvm.org.apache.spark.UnskewEvents
        return str(events.recent(context._jsc.sc())).split("\n")[:-1] if isinstance(events, JavaClass) else []
    except Py4JError:  # The jar is for another Spark, and has done nothing.
        return []

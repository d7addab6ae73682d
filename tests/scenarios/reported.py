"""Runs the jobs that lie beside the corpus, each as an application of its own, with further settings."""

import json
import runpy
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from packages import DELTA_SETTINGS
from scenarios.session import logging_to

Settings = Mapping[str, str]
PIPELINE = ("models", "features", "delta", "iceberg", "stream")
# Advice that changes the code too, as the case's own script follows it.
REWRITTEN = ("repartition_cache",)


def _shape(name: str, root: Path, run: str, settings: Settings) -> None:
    shapes, work = import_module("shapes"), root / "work" / run / name
    shape = shapes.SHAPES[name]
    own = shapes.CONF | dict(settings) | shape.conf | {"spark.sql.extensions": "", "spark.sql.warehouse.dir": str(work)}
    if not (root / "data").exists():
        with SparkSession.builder.config(map=own).getOrCreate() as spark:
            shapes.load(spark, root / "data", shapes.TABLES)
    with SparkSession.builder.config(map=own | logging_to(root / "logs" / run / name)).getOrCreate() as spark:
        text = " ".join([*shape.setup, shape.sql])
        shapes.load(spark, root / "data", {table: kind for table, kind in shapes.TABLES.items() if table in text})
        for statement in shape.setup:
            spark.sql(statement)
        spark.sql(shape.sql).write.parquet(str(work / "target"))


def _field_case(module: str) -> Callable[[str, Path, str, Settings], None]:
    def run_one(name: str, root: Path, run: str, settings: Settings) -> None:
        cases, work = import_module(module), root / "work" / run / name
        case = (cases.ADVICE if run == "advised" and name in REWRITTEN else cases.CASES)[name]
        if case.create or not (root / "data").exists():
            with cases.session("create", work, case.conf) as spark:
                cases.write_inputs(job := cases.Job(spark, root / "data", work))
                if case.create:
                    case.create(job)
        with cases.session(name, work, case.conf | settings | logging_to(root / "logs" / run / name)) as spark:
            case.run(cases.Job(spark, root / "data", work))

    return run_one


def _pipeline_job(name: str, root: Path, run: str, settings: Settings) -> None:
    cases = import_module("more_field_cases")
    own = {"delta": cases.DELTA, "stream": cases.DELTA, "iceberg": cases.ICEBERG}.get(name, {})
    for job in [name] if (root / "data").exists() else ["data", name]:
        with (
            patch.dict(import_module("field_cases").CONF, own | settings),
            patch("sys.argv", ["pipeline", str(root), job, f"{run}/{name}"]),
            suppress(SystemExit),
        ):
            runpy.run_module("pipeline")


RUNNERS = {
    "shapes": _shape,
    "field_cases": _field_case("field_cases"),
    "more_field_cases": _field_case("more_field_cases"),
    "pipeline": _pipeline_job,
}


def _tables_in(spark: SparkSession, work: Path) -> Iterator[tuple[Path, DataFrame]]:
    for form, marker in {"parquet": "_SUCCESS", "delta": "_delta_log", "iceberg": "metadata/version-hint.text"}.items():
        for found in work.rglob(marker):
            table = found.parents[marker.count("/")]
            yield table.relative_to(work), spark.read.format(form).load(str(table))


def _digest(rows: DataFrame) -> list[int]:
    """A sum of doubles differs between two plain runs, in its last digits."""
    columns = [F.round(rows[name], 4).alias(name) if kind == "double" else rows[name] for name, kind in rows.dtypes]
    hashes = F.shiftright(F.xxhash64(F.to_json(F.struct(*columns))), 32)
    return list(rows.select(F.count("*"), F.sum(hashes)).collect()[0])


def names_in(suite: str) -> list[str]:
    if suite == "pipeline":
        return list(PIPELINE)
    module = import_module(suite)
    return [name for name in (module.SHAPES if suite == "shapes" else module.CASES) if not name.endswith("_counted")]


def main(suite: str, run: str, jobs: str) -> None:
    """Leaves `logs/RUN/NAME`, and the digests of each job's tables in `RUN.json`."""
    root, settings = Path.cwd(), json.loads(jobs)
    for name, own in settings.items():
        RUNNERS[suite](name, root, run, own)
    with SparkSession.builder.config(map=DELTA_SETTINGS).getOrCreate() as spark:
        digests = {
            name: {str(path): _digest(rows) for path, rows in _tables_in(spark, root / "work" / run / name)}
            for name in settings
        }
    (root / f"{run}.json").write_text(json.dumps(digests))

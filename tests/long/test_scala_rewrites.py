"""Each remedy's printed Scala, in spark-shell, against the original query."""

import shutil
import subprocess
from pathlib import Path

import pyspark
import pytest

from rewrites.case import rows_of
from rewrites.kinds import KINDS, trials
from scenarios.session import local_spark

_SETTINGS = {"spark.sql.shuffle.partitions": "2"}


@pytest.fixture(scope="module")
def spark():
    with local_spark("rewrites", _SETTINGS) as session:
        yield session


def test_scala_in_spark_shell(spark, tmp_path):
    script, expected = [], {}
    for kind, remedies in KINDS.items():
        wanted = set(remedies)
        for trial in trials(kind, tmp_path):
            for name, code in trial.remedies("scala").items():
                if name not in wanted or trial.is_stale:
                    continue
                wanted.remove(name)
                out = tmp_path / f"{kind.__name__}-{name}"
                expected[out] = rows_of(trial.case.original(*trial.prepare(spark.newSession()).values()))
                setup = [f'spark.conf.set("{key}", "{value}")' for key, value in (_SETTINGS | trial.settings).items()]
                # The shell compiles each line apart. Without its own result, a snippet would save the previous one's.
                script += [
                    "; ".join([*setup, "val result = ()"]),
                    code,
                    f'result.toDF(result.columns.indices.map("c" + _): _*).write.parquet("{out}")',
                ]
            if not wanted:
                break

    shell = shutil.which("spark-shell") or Path(pyspark.__file__).parent / "bin" / "spark-shell"
    command = [
        shell,
        "--master",
        "local[2]",
        "--conf",
        "spark.ui.enabled=false",
        "--conf",
        "spark.sql.session.timeZone=UTC",
    ]
    printed = subprocess.run(
        command, input="\n".join(script) + "\n", cwd=tmp_path, capture_output=True, text=True, timeout=900
    )
    for out, (schema, rows) in expected.items():
        assert out.exists(), f"{out.name}\n{printed.stdout[-3000:]}"
        found_schema, found_rows = rows_of(spark.read.parquet(str(out)))
        assert ([kind for _, kind in found_schema], found_rows) == ([kind for _, kind in schema], rows), out.name

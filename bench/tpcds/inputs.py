"""The tables and the queries, which are generated and fetched when they are needed."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pyspark
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

FILES = 4
_QUERIES = f"org.apache.spark:spark-sql_2.13:{pyspark.__version__}:jar:tests"
_DIMENSION_ROWS = {"customer_sk": 100_000, "cdemo_sk": 1_920_800, "addr_sk": 50_000, "item_sk": 18_000}
_TPCH = """
import json, pathlib, re, sys
from benchbox.tpch_skew import TPCHSkew

benchmark = TPCHSkew(0.5, sys.argv[1], skew_preset="extreme")
benchmark.generate_data()
tables = {}
for name, table in benchmark.get_schema().items():
    types = (re.sub(r"(?i)(var)?char.*", "string", column["type"]) for column in table["columns"])
    schema = ", ".join(f"{column['name']} {kind}" for column, kind in zip(table["columns"], types))
    files = benchmark.tables[name.lower()]
    tables[name.lower()] = [*map(str, files if isinstance(files, list) else [files])], schema
pathlib.Path(sys.argv[1], "tables.json").write_text(json.dumps(tables))
"""


def queries(work: Path, suite: str) -> dict[str, str]:
    """Those of `tpcds` or `tpch`, as Spark's own tests spell them."""
    if not any(work.glob("*.jar")):
        copy = ["dependency:copy", f"-Dartifact={_QUERIES}", f"-DoutputDirectory={work}"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", *copy], cwd=work, check=True)
    (jar,) = work.glob("*.jar")
    with zipfile.ZipFile(jar) as archive:
        names = sorted(name for name in archive.namelist() if name.startswith(f"{suite}/q"))
        return {Path(name).stem: archive.read(name).decode() for name in names}


def _skewed_keys(facts: DataFrame) -> dict[str, Column]:
    """The k-th key gets about 1/k of the first one's rows, and a tenth are NULL. A return keeps its sale's keys."""
    (order,) = (name for name in facts.columns if name.endswith(("ticket_number", "order_number")))
    keys = {}
    for name in facts.columns:
        for suffix, rows in _DIMENSION_ROWS.items():
            if name.endswith(suffix):
                draw = f"pmod(xxhash64(bigint({order}), bigint({name})), 1000000) / 1e6"
                key = f"if(pmod(xxhash64(bigint({name}), bigint({order})), 10) = 0, NULL, pow({rows}, {draw}))"
                keys[name] = F.expr(key).cast(facts.schema[name].dataType)
    return keys


def _install(package: str, folder: Path) -> None:
    install = ["install", "--quiet", "--root-user-action=ignore", "--upgrade", "--target", str(folder)]
    subprocess.run([sys.executable, "-m", "pip", *install, package], check=True)


def read_tables(spark: SparkSession, folder: Path) -> None:
    for table in folder.iterdir():
        rows = spark.read.parquet(str(table)).withColumnRenamed("c_last_review_date_sk", "c_last_review_date")
        rows.createOrReplaceTempView(table.name)  # The queries have that column's earlier name.


def write_tpch(spark: SparkSession, work: Path) -> None:
    """Scale factor 0.5 with BenchBox's Zipf distributions, into `work`/tpch."""
    generator, generated = work / "benchbox", work / "generated-tpch"
    _install("benchbox>=0.4,<0.5", generator)
    subprocess.run(
        [sys.executable, "-c", _TPCH, generated], env=os.environ | {"PYTHONPATH": str(generator)}, check=True
    )
    for name, (files, schema) in json.loads((generated / "tables.json").read_text()).items():
        table = spark.read.csv(files, schema, sep="|")
        table.repartition(4 * FILES if name in ("lineitem", "orders") else 2).write.parquet(
            str(work / "tpch" / name), "overwrite"
        )
    shutil.rmtree(generated)


def write_tables(spark: SparkSession, work: Path) -> None:
    """Scale factor 1, into `work`/even and `work`/skewed."""
    generator, generated = work / "generator", work / "generated"
    _install("tpcgen-cli>=4,<5", generator)
    subprocess.run([generator / "bin" / "tpcgen-cli", "tpcds", "parquet", "--output-dir", generated], check=True)
    for file in generated.glob("*.parquet"):
        if file.stem == "dbgen_version":
            continue
        table = spark.read.parquet(str(file)).repartition(FILES)
        table.write.parquet(str(work / "even" / file.stem), "overwrite")
        if file.stem.endswith(("_sales", "_returns")):
            table.withColumns(_skewed_keys(table)).write.parquet(str(work / "skewed" / file.stem), "overwrite")
        else:
            shutil.copytree(work / "even" / file.stem, work / "skewed" / file.stem, dirs_exist_ok=True)
    shutil.rmtree(generated)

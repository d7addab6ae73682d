"""Printed code against the original query. A case is one remedy of one random query, in both PySpark and SQL.

SEED chooses other queries. CASES sets how many cases each kind of query gets, beyond one of each remedy.
"""

import itertools
import os
from collections import Counter

import pyspark
import pytest

from rewrites.case import rows_of, run_code
from rewrites.kinds import KINDS, SEED, trials
from scenarios.session import local_spark

CASES = int(os.environ.get("CASES", "12"))
# These leave the query as it is, or nearly, so one case of each is enough.
_TRIVIAL = {"none", "aqe_settings", "more_partitions", "bucketing"}
_SETTINGS = {"spark.sql.shuffle.partitions": "2"}


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with local_spark(
        "rewrites", _SETTINGS | {"spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse"))}
    ) as session:
        yield session


@pytest.mark.parametrize("kind", KINDS)
def test_pyspark_and_sql(kind, spark, tmp_path):
    done = Counter()
    for trial in trials(kind, tmp_path):
        if done.total() >= CASES and set(done) >= set(KINDS[kind]):
            break
        codes = {language: trial.remedies(language) for language in ("pyspark", "sql")}
        names = [name for name in codes["sql"] if not done[name] or (name not in _TRIVIAL and done.total() < CASES)]
        expected = rows_of(trial.case.original(*trial.prepare(spark.newSession()).values())) if names else None
        for name, language in itertools.product(names, codes):
            session = spark.newSession()
            code = codes[language][name]
            found = rows_of(run_code(session, language, code, trial.prepare(session)))
            assert found == expected, f"seed {SEED}, {trial.paths}, {trial.settings}, {trial.case.arguments}\n{code}"
            for table in session.catalog.listTables() if name == "bucketing" else []:
                session.sql(f"DROP TABLE IF EXISTS {table.name}")
        done.update(names)
    print(f"\nSpark {pyspark.__version__}, {kind.__name__}: {done.total()} cases, {dict(done)}")

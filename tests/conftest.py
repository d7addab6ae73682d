import os
from pathlib import Path

import pytest

from scenarios.session import local_spark
from scenarios.tables import write_tables

# Many small queries would spend more on the JVM's optimizing compiler, on clearing pages of memory and on a shuffle
# file for each partition than on their rows.
os.environ.setdefault(
    "JAVA_TOOL_OPTIONS",
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m -XX:+UseSerialGC"
    " -Dspark.buffer.pageSize=1m -Dspark.shuffle.sort.bypassMergeThreshold=0",
)
# Spark's own classes need no verifying, and the Scala tests verify the extension's.
os.environ.setdefault(
    "SPARK_SUBMIT_OPTS",
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:-PrintWarnings -XX:MetaspaceSize=256m",
)


def pytest_addoption(parser):
    parser.addoption("--connect", action="store_true", help="run tests/package through a Spark Connect server")
    parser.addoption("--update-golden", action="store_true", help="rewrite the expected output under tests/golden")


@pytest.fixture
def golden(request):
    def check(name, text):
        path = Path(__file__).parent / "golden" / name
        if request.config.getoption("--update-golden"):
            path.write_text(text)
        assert text == path.read_text()

    return check


@pytest.fixture(scope="session")
def corpus():
    """Third-party logs and data with Spark's answers, which are kept outside the project."""
    folder = Path(__file__).parents[2] / "shared" / "corpus"
    if not folder.exists():
        pytest.skip("the corpus is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    """The folder of the scenario tables."""
    root = tmp_path_factory.mktemp("tables")
    with local_spark("tables", {}) as session:
        write_tables(session, root)
    return root

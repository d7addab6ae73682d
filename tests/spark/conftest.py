import pytest

from scenarios.session import local_spark


@pytest.fixture(scope="module")
def spark():
    with local_spark("tests", {"spark.sql.shuffle.partitions": "7"}) as session:
        yield session

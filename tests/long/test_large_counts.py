"""What the package's calls leave alone, where the inputs are large enough to be sampled and timed."""

import re

import pytest

import unskew
from own_queries import own_queries
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    """Six million rows in 16 files. The `late` key is hot only after each file's first 50,000 rows."""
    root = tmp_path_factory.mktemp("visits")
    with local_spark("visits", SCALED_SETTINGS) as spark:
        spark.range(0, 6_000_000, 1, 16).selectExpr(
            "xxhash64(id, 1) AS page",
            "pmod(xxhash64(id), 200000) + 1 AS even",
            "if(id % 20 = 0, 0, even) AS warm",
            "if(id % 375000 >= 50000 AND id % 4 > 0, 0, even) AS late",
            "if(id >= 5999900, 0, even) AS rare",
        ).write.parquet(str(root / "visits"))
    return root


@pytest.mark.parametrize(
    ("key", "users", "repeats", "is_left"),
    [
        ("even", 200_000, 1, True),
        ("warm", 200_000, 1, True),
        ("warm", 3_000, 1, True),
        ("late", 200_000, 1, False),
        ("warm", 200_000, 500, False),
    ],
)
def test_a_join_is_left_only_where_no_remedy_would_pay(key, users, repeats, is_left, visits, tmp_path, caplog):
    """Key 0 is that of the other side's last `repeats` rows."""
    with local_spark("sample", SCALED_SETTINGS) as spark:
        other = spark.range(0, users + repeats, 1, 1).selectExpr(f"if(id < {users}, id + 1, 0) AS {key}", "id")
        other.write.parquet(str(tmp_path / "users"))
        sides = spark.read.parquet(str(visits / "visits")), spark.read.parquet(str(tmp_path / "users"))
        unskew.join(*sides, key, "full", grouped=True)
        counted = unskew.plan(unskew.join, *sides, key, "full", grouped=True)
    assert ("left as it is" in caplog.text) == is_left
    assert (counted.remedies[0].name == "none") == is_left


@pytest.mark.parametrize(("key", "is_left"), [("even", True), ("late", False)])
def test_so_are_windows_and_repartitions(key, is_left, visits, caplog):
    with local_spark("sample", SCALED_SETTINGS) as spark:
        rows = spark.read.parquet(str(visits / "visits"))
        unskew.window(rows, key, "row_number() AS n", order="page")
        unskew.repartition(rows, key)
    assert caplog.text.count("left as it is") == 2 * is_left


@pytest.mark.parametrize("how", ["inner", "full"])
def test_a_rare_key_that_the_other_side_repeats_is_counted_exactly(how, visits, tmp_path, caplog):
    """Its 100 rows make 2M with their partners."""
    with local_spark("rare", SCALED_SETTINGS | logging_to(tmp_path / "logs")) as spark:
        spark.range(220_000).selectExpr("greatest(0, id - 19999) AS rare", "id").write.parquet(str(tmp_path / "users"))
        sides = spark.read.parquet(str(visits / "visits")), spark.read.parquet(str(tmp_path / "users"))
        unskew.join(*sides, "rare", how, broadcast_budget="1m")
    assert "left as it is" in caplog.text
    scans_of_visits = [plan for plan in own_queries(tmp_path / "logs") if "/visits]" in plan and "AS asked" in plan]
    assert re.search(r"rare#\d+L <=> 0", scans_of_visits[-1])


def test_few_rows_are_not_taken_for_a_small_broadcast(visits, tmp_path, caplog):
    with local_spark("wide", SCALED_SETTINGS) as spark:
        text = "concat_ws('', transform(sequence(1, 16), i -> md5(string(id * i))))"
        spark.range(2000).selectExpr("id AS late", f"{text} AS text").write.parquet(str(tmp_path / "users"))
        sides = spark.read.parquet(str(visits / "visits")), spark.read.parquet(str(tmp_path / "users"))
        unskew.join(*sides, "late", "left", grouped=True)
    assert "left outer join on late" in caplog.text
    assert "left as it is" not in caplog.text

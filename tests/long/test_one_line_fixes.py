"""The package's calls on the scenarios, judged by the tasks that real Spark then runs."""

import pyspark
import pytest

import unskew
from command import recorded
from scenarios.catalog import SCENARIOS
from scenarios.fixes import FIXES
from scenarios.measure import last_query
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to
from scenarios.tables import Tables

ADVISORY_BYTES = 1 << 20


@pytest.mark.parametrize("name", FIXES)
def test_the_largest_task_is_gone_and_the_rows_are_not(name, tables, tmp_path):
    scenario = SCENARIOS[name]
    with local_spark(name, SCALED_SETTINGS | dict(scenario.settings) | logging_to(tmp_path)) as spark:
        t = Tables(spark, tables)
        # The last query of the log is then the fixed one, with every column read.
        assert unskew.verify(scenario.query(t), FIXES[name](t)).equal
    before, after = last_query(recorded(name, "3.5" if pyspark.__version__ < "4" else "4.1")), last_query(tmp_path)
    print(f"\n{name}: {before} -> {after}", end="")
    if name == "many_to_many":
        assert after.largest_output_rows * 10 <= before.largest_output_rows
        return
    for stage in after.stages:
        assert stage.largest_bytes <= 3 * max(stage.median_bytes, ADVISORY_BYTES)
    assert after.shuffle_bytes <= 1.3 * before.shuffle_bytes


def test_a_finding_tells_what_follows_the_join(tables):
    finding = unskew.diagnose(recorded("join_then_group"), map_paths={"/data/tables": tables}).findings[0]
    assert (finding.cause, finding.hot_keys[0].values, finding.hot_keys[0].evidence) == (
        "hot_key",
        ("VIP_USER",),
        "confirmed",
    )
    with local_spark("finding", SCALED_SETTINGS) as spark:
        t = Tables(spark, tables)
        arguments = unskew.join, t.orders("customer_id"), t.customers(), "customer_id"
        assert unskew.plan(*arguments).best.name == "none"
        assert unskew.plan(*arguments, finding=finding).best.name == "broadcast"

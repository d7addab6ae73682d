"""The scenarios, diagnosed through their session's own UI."""

import pytest

import unskew
from command import run_json
from scenarios.catalog import SCENARIOS
from scenarios.scenario import discard
from scenarios.session import with_ui
from scenarios.tables import Tables
from servers import free_port, wait_until


@pytest.mark.parametrize("name", ["full_join", "right_hot_left_join", "running_sum", "repartition"])
def test_a_session_diagnoses_itself_without_a_log(name, tables):
    truth, port = SCENARIOS[name].truth, free_port()
    with with_ui(name, port) as spark:
        t = Tables(spark, tables)
        discard(SCENARIOS[name].query(t), t)
        wait_until(lambda: not spark.sparkContext.statusTracker().getActiveJobsIds(), "the UI to catch up")
        finding = next(finding for finding in unskew.diagnose(spark).findings if finding.data_skew)
        stages = run_json("diagnose", f"127.0.0.1:{port}", "--no-data")["applications"][0]["stages"]
    assert (finding.cause, finding.operator, tuple(finding.key_columns), finding.side) == (
        truth.cause,
        truth.operator,
        truth.key_columns,
        truth.side,
    )
    assert tuple(key.values for key in finding.hot_keys) == truth.hot_values
    assert max(stage["successful_tasks"] for stage in stages) > 20
    assert all(stage["successful_tasks"] == stage["tasks"] for stage in stages)

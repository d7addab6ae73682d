"""Whether `diagnose` advises the extension for each scenario, against what the extension then does with it."""

import json

import pytest

from command import recorded, run_json
from findings import advice_in, findings_of, is_cured, on_a_cluster
from packages import with_extension
from scenarios.catalog import SCENARIOS
from servers import submit

SKEWED = [
    name
    for name, scenario in SCENARIOS.items()
    if scenario.truth.cause and scenario.truth.data_skew and scenario.ending == "finished"
]
SCENARIO_JOB = """
import json, sys
from pathlib import Path
from scenarios.catalog import SCENARIOS
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to
from scenarios.tables import Tables

for name, advised in json.loads(sys.argv[2]).items():
    scenario = SCENARIOS[name]
    with local_spark(name, SCALED_SETTINGS | logging_to(Path(name).resolve()) | scenario.settings | advised) as spark:
        tables = Tables(spark, Path(sys.argv[1]))
        scenario.action(scenario.query(tables), tables)
"""


@pytest.fixture(scope="module")
def advice(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    return {name: advice_in(findings_of(on_a_cluster(recorded(name), folder))) for name in SKEWED}


@pytest.fixture(scope="module")
def reruns(advice, tables, tmp_path_factory):
    """The folder of each scenario's log with the extension, and with the settings that were advised for it."""
    folder = tmp_path_factory.mktemp("reruns")
    advised = {name: dict(line.split()[1].split("=") for line in advice[name] if "--conf" in line) for name in SKEWED}
    submit(SCENARIO_JOB, folder, with_extension(), tables, json.dumps(advised))
    return folder


@pytest.mark.parametrize("name", SKEWED)
def test_a_recorded_scenario_is_advised_it_only_if_it_is_then_cured(name, advice, reruns):
    assert bool(advice[name]) == is_cured(findings_of(reruns / name))


@pytest.mark.parametrize("name", ["full_join", "running_sum"])
def test_compare_tells_what_the_extension_did(name, reruns):
    comparison = run_json("compare", recorded(name), reruns / name)
    changes = {change["kind"]: change["message"] for query in comparison["queries"] for change in query["changes"]}
    assert {"skew_gone", "extension", "extension_cost"} <= changes.keys()
    assert not changes.keys() & {"new_skew", "skew_remains", "joins", "output_rows"}

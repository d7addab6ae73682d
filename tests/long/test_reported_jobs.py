"""What the report of a plain run says, against what then happens: every job that lies beside the corpus."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

import unskew
from command import run, run_json
from packages import DELTA, ICEBERG, fetching
from scenarios import reported
from scenarios.measure import last_query
from scenarios.session import local_spark, logging_to
from servers import submit

CLUSTER = {"spark.unskew.slots": "32", "spark.unskew.history": "off"}
PROMISES = ("likely", "likely_from_history")


@cache
def findings_in(log):
    return run_json("diagnose", log)["applications"][0]["findings"]


@dataclass
class Suite:
    name: str
    folder: Path

    def run(self, name, jobs):
        settings = fetching(self.folder, DELTA, ICEBERG) | {"spark.driver.extraClassPath": unskew.jar()}
        script = "import sys\nfrom scenarios.reported import main\nmain(*sys.argv[1:])"
        submit(script, self.folder, settings, self.name, name, json.dumps(jobs), seconds=1800)

    def rows(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    def log(self, name, job):
        return self.folder / "logs" / name / job

    def findings(self, name, job):
        return findings_in(self.log(name, job))

    def skew(self, name, job):
        return [finding for finding in self.findings(name, job) if finding["data_skew"] and finding["extension"]]


def printed_settings(findings):
    options = [line.split()[1] for finding in findings for line in finding["extension_options"] if "--conf" in line]
    return dict(option.split("=") for option in options)


def places(findings):
    return Counter((finding["operator"], *sorted(finding["key_columns"])) for finding in findings)


@pytest.fixture(scope="module", params=reported.RUNNERS)
def suite(request, corpus, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(corpus.parent)
        patch.setenv("PYTHONPATH", str(corpus.parent), prepend=":")
        suite = Suite(request.param, tmp_path_factory.mktemp(request.param))
        suite.run("plain", dict.fromkeys(reported.names_in(suite.name), CLUSTER))
        on = CLUSTER | {"spark.plugins": "unskew.Plugin"}
        jobs = {job: on | printed_settings(suite.skew("plain", job)) for job in suite.rows("plain")}
        if learning := {job: own for job, own in jobs.items() if own["spark.unskew.history"] != "off"}:
            suite.run("first", learning)
        suite.run("cured", jobs)
        yield suite


def test_the_extension_keeps_the_rows(suite):
    assert suite.rows("cured") == suite.rows("plain")
    for job in suite.rows("plain"):
        run("compare", suite.log("plain", job), suite.log("cured", job), "--same-data", "--fail-on", "critical")


def test_compare_tells_of_the_cure_and_names_each_stage(suite):
    for job in suite.rows("plain"):
        queries = run_json("compare", suite.log("plain", job), suite.log("cured", job))["queries"]
        kinds = {change["kind"] for query in queries for change in query["changes"]}
        promised = [each for each in suite.skew("plain", job) if each["extension"]["verdict"] in PROMISES]
        assert "skew_gone" in kinds or all(each["severity"] == "info" for each in promised), job
        stages = [stage["after"] for query in queries for stage in query["stages"] if stage["after"]]
        if job == "late_broadcast":
            assert not any("repartition" in stage["label"] for stage in stages)
        if job == "repartition_cache":
            assert max(each["largest_task_rows"] for each in stages if each["label"] == "read of a cache") > 100_000


def test_every_cure_that_is_promised_comes(suite):
    broken, promises = {}, 0
    for job in suite.rows("plain"):
        promised = places(each for each in suite.skew("plain", job) if each["extension"]["verdict"] in PROMISES)
        denied = places(each for each in suite.skew("plain", job) if each["extension"]["verdict"] not in PROMISES)
        promises += promised.total()
        broken[job] = list((places(suite.skew("cured", job)) - denied) & promised)
    assert promises > 0
    assert not any(broken.values()), {job: left for job, left in broken.items() if left}


def test_no_cure_that_comes_is_denied(suite):
    denied = {}
    for job in suite.rows("plain"):
        hopeless = places(each for each in suite.skew("plain", job) if each["extension"]["verdict"] == "unlikely")
        hopeful = places(each for each in suite.skew("plain", job) if each["extension"]["verdict"] != "unlikely")
        cured = places(each for each in suite.findings("cured", job) if each["cause"] == "split_by_extension")
        denied[job] = list((cured - hopeful) & hopeless)
    assert not any(denied.values()), {job: cured for job, cured in denied.items() if cured}


def test_where_no_cure_is_promised_the_settings_to_try_work(suite):
    left = {
        job: [
            each
            for each in suite.skew("plain", job)
            if each["extension"]["verdict"] not in PROMISES and each["suggestion"] and each["suggestion"]["settings"]
        ]
        for job in suite.rows("plain")
    }
    jobs = {
        job: CLUSTER | dict(setting.split("=") for each in findings for setting in each["suggestion"]["settings"])
        for job, findings in left.items()
        if findings
    }
    if not jobs:
        pytest.skip("each of its reports begins with the extension")
    suite.run("advised", jobs)
    assert suite.rows("advised") == {job: suite.rows("plain")[job] for job in jobs}
    remaining = {job: list(places(suite.skew("advised", job)) & places(left[job])) for job in jobs}
    assert not any(remaining.values()), remaining


def sql_settings_in(log):
    (file,) = log.glob("[!.]*")
    event = next(json.loads(line) for line in file.open() if "SparkListenerEnvironmentUpdate" in line)
    return {key: value for key, value in event["Spark Properties"].items() if re.match(r"spark.sql.(ad|au|sh|fi)", key)}


def test_printed_code_runs_and_first_advice_meets_its_forecast(suite, tmp_path):
    """Code whose input stands for a step of the job is run by `test_advice_works.py`."""
    findings = [(job, each) for job in suite.rows("plain") for each in suite.skew("plain", job) if each["fix"]]
    runnable = [(job, each) for job, each in findings if not re.search(r"\b(\w+_)?df\b", each["fix"]["code"] or "df")]
    if not runnable:
        pytest.skip("none of its reports has code that reads tables alone")
    for number, (job, finding) in enumerate(runnable):
        code, log = finding["fix"]["code"], tmp_path / str(number)
        with local_spark(job, sql_settings_in(suite.log("plain", job)) | logging_to(log)) as spark:
            tables = [path for path in (suite.folder / "data").iterdir() if path.name in code]
            names = {"spark": spark} | {path.name: spark.read.parquet(str(path)) for path in tables}
            exec(code, names)
            assert names["result"].columns
            if finding["extension"]["verdict"] in PROMISES:
                continue
            names["result"].write.format("noop").mode("overwrite").save()
        promised = finding["fix"]["largest_task_rows"]
        assert promised / 1.5 <= max(task.read_rows for task in last_query(log).tasks) <= 1.5 * promised, job

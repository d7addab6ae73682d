"""`unskew compare` on two folders, and the fleet's forecast. The runs are recorded ones, made longer or larger."""

import re
import shutil

import pytest

from command import recorded_bytes, refusal, run, run_json

TIMES = "Timestamp|Launch Time|Finish Time|Submission Time|Completion Time|Executor Run Time"


def save(folder, job, number=0, scenario="full_join", slower=10.0, larger=1.0, cores=2):
    def scaled(text, names, factor):
        start = int(re.search(r'"Timestamp":(\d+)', text)[1]) - 60_000

        def change(found):
            origin = start if int(found[2]) > start else 0
            return f'"{found[1]}":{origin + int((int(found[2]) - origin) * factor)}'

        return re.sub(rf'"({names})":(\d+)', change, text)

    log = scaled(scaled(recorded_bytes(scenario).decode(), TIMES, slower), "Records Read", larger)
    log = log.replace(f'"{scenario}"', f'"{job}"').replace('"local-', f'"local-{number}')
    folder.mkdir(exist_ok=True)
    (folder / f"{job}{number}").write_text(log.replace('"Total Cores":2', f'"Total Cores":{cores}'))


@pytest.fixture
def folders(tmp_path):
    before, after = tmp_path / "before", tmp_path / "after"
    changes = {
        "faster": {"slower": 5},
        "slower": {"slower": 20},
        "noisy": {"slower": 11.5},
        "grown": {"slower": 20, "larger": 2},
        "shrunk": {"slower": 5, "larger": 0.5},
        "dearer": {"cores": 4},
    }
    for job, change in changes.items():
        save(before, job)
        save(after, job, **change)
    save(before, "retired")
    save(after, "new")
    return before, after


def verdicts(report):
    return {job["job"]: job["verdict"] for job in report["jobs"]}


def test_jobs_are_paired_by_name_and_the_slower_come_first(folders):
    report = run_json("compare", *folders)
    same = dict.fromkeys(["noisy", "grown", "shrunk"], "same")
    assert verdicts(report) == same | {"slower": "worse", "dearer": "worse", "faster": "better"}
    assert list(verdicts(report))[:3] == ["slower", "dearer", "faster"]
    assert (report["only_before"], report["only_after"]) == (["retired"], ["new"])
    assert report["after"]["wall_ms"] == sum(job["after"]["wall_ms"] for job in report["jobs"])
    dearer = report["jobs"][1]["after"]
    assert dearer["core_ms"] == pytest.approx(4 * dearer["wall_ms"], rel=0.25)


@pytest.mark.parametrize(("form", "name"), [("text", "fleets.txt"), ("markdown", "fleets.md")])
def test_report(form, name, folders, golden):
    golden(name, run("compare", *folders, "--format", form, "--fail-on", "warning", status=1).stdout)


def test_a_fleet_is_the_same_as_itself(folders):
    assert set(verdicts(run_json("compare", folders[1], folders[1], "--fail-on", "info")).values()) == {"same"}


@pytest.mark.parametrize(("afterwards", "verdict"), [((11.6, 11.8, 12), "worse"), ((8, 12, 14), "same")])
def test_several_runs_show_how_much_is_noise(afterwards, verdict, tmp_path):
    for number, (was, now) in enumerate(zip((9.8, 10, 10.2), afterwards, strict=True)):
        save(tmp_path / "before", "job", number, slower=was)
        save(tmp_path / "after", "job", number, slower=now)
    assert verdicts(run_json("compare", tmp_path / "before", tmp_path / "after")) == {"job": verdict}


def test_a_job_that_no_longer_finishes_is_critical(folders):
    save(folders[1], "faster", scenario="out_of_memory")
    first = run_json("compare", *folders, "--fail-on", "critical", status=1)["jobs"][0]
    assert (first["job"], first["remark"].split(";")[0]) == ("faster", "1 of 1 run did not finish")


def edited(path, change):
    path.write_text(change(path.read_text()))


def without_work(log):
    return "".join(line for line in log.splitlines(True) if not re.search("Job|Stage|Task|SQL", line[:90]))


@pytest.mark.parametrize(
    ("change", "remark"),
    [
        (without_work, "it did next to no work"),
        (lambda log: log.replace('"ExitCode":0', '"ExitCode":1'), "1 of 1 run did not finish"),
    ],
)
def test_a_job_that_fails_in_its_driver_is_worse(change, remark, folders):
    edited(folders[1] / "faster0", change)
    (job,) = (job for job in run_json("compare", *folders)["jobs"] if job["job"] == "faster")
    assert (job["verdict"], job["remark"][: len(remark)]) == ("worse", remark)


def test_a_source_that_counted_no_rows_excuses_nothing(folders):
    save(folders[0], "slower", larger=0)
    assert verdicts(run_json("compare", *folders))["slower"] == "worse"


def test_a_failed_job_with_no_partner_passes_no_gate(folders, tmp_path):
    shutil.copytree(folders[0], tmp_path / "later")
    save(tmp_path / "later", "renamed", scenario="out_of_memory")
    report = run_json("compare", folders[0], tmp_path / "later", "--fail-on", "warning", status=1)
    assert report["headline"].endswith("1 job that ran only after did not finish")


@pytest.mark.parametrize("name", ["a.inprogress", "z.inprogress"])
def test_a_stale_part_of_a_log_is_no_failed_run(name, folders, tmp_path):
    shutil.copytree(folders[0], tmp_path / "later")
    lines = (folders[0] / "faster0").read_text().splitlines(True)
    (tmp_path / "later" / name).write_text("".join(lines[: len(lines) // 2]))
    jobs = run_json("compare", folders[0], tmp_path / "later", "--fail-on", "info")["jobs"]
    assert {job["after"]["runs"] for job in jobs} == {1}


def test_folders_with_no_job_in_common_or_a_damaged_log_pass_no_gate(folders, tmp_path):
    save(tmp_path / "other", "stranger")
    assert "no job has the same name" in refusal("compare", folders[0], tmp_path / "other")
    (folders[0] / "bad.zip").write_bytes(b"PK\3\4 cut short")
    assert "cannot pass" in run("compare", folders[0], folders[0], "--fail-on", "warning", status=2).stderr


def test_the_forecast_counts_the_curable_stages_that_did_not_finish(tmp_path):
    for job in ("cancelled", "killed", "out_of_memory"):
        save(tmp_path, job, scenario=job, cores=32)
    savings = run_json("diagnose", tmp_path, "--no-data")["savings"]
    assert (savings["unfinished_stages"], savings["time_ms"], len(savings["left"])) == (2, 0, 1)
    assert "balance 2 stages that did not finish" in " ".join(run("diagnose", tmp_path, "--no-data").stdout.split())


def test_the_forecast_is_of_curable_time_and_the_rest_is_grouped_by_reason(tmp_path):
    for job in ("running_sum", "collect_list", "percentile", "healthy"):
        save(tmp_path, job, scenario=job, cores=32)
    report = run_json("diagnose", tmp_path, "--no-data")
    jobs, savings = {job["job"]: job for job in report["fleet"]}, report["savings"]
    assert 0 < savings["time_ms"] == jobs["running_sum"]["savings"]["time_ms"] <= jobs["running_sum"]["time_lost_ms"]
    assert savings["core_hours"] == pytest.approx(32 * savings["time_ms"] / 3_600_000)
    (left,) = savings["left"]
    lost_ms = jobs["collect_list"]["time_lost_ms"] + jobs["percentile"]["time_lost_ms"]
    assert (left["code"], left["stages"], left["time_lost_ms"], savings["observed_ms"]) == ("one_group", 2, lost_ms, 0)
    assert "an estimate from plain logs" in " ".join(run("diagnose", tmp_path, "--no-data").stdout.split())

"""Every kind of HTML report, in a real browser."""

import itertools
import json

import pyarrow.parquet
import pytest

from browser import ARROW_RIGHT, ENTER, TAB, chromium
from command import FIXTURES, recorded, recorded_bytes, run, run_json
from servers import wait_until

HOSTILE = "</script><img src=http://127.0.0.1:9/x onerror=alert(1)><!--\x1b[2J"
SHOWN = HOSTILE.replace("\x1b", r"\x1b")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("browser")) as opened:
        yield opened


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    """The hostile text is an application's name, an executor's host and a hot key's value."""
    folder = tmp_path_factory.mktemp("hostile")
    quoted = json.dumps(HOSTILE).encode()
    for name in ("full_join", "join_split"):
        log = recorded_bytes(name).replace(f'"{name}"'.encode(), quoted).replace(b'"localhost"', quoted)
        (folder / name).write_bytes(log)
    for name, keys in (
        ("orders", [HOSTILE] * 1_000_000 + [f"c{i}" for i in range(200_000)]),
        ("customers", [HOSTILE, "c1"]),
    ):
        (folder / name).mkdir()
        pyarrow.parquet.write_table(
            pyarrow.table(
                {"customer_id": keys} | dict.fromkeys(["order_id", "amount", "placed_at", "name"], range(len(keys)))
            ),
            folder / name / "0.parquet",
        )
    logs = [folder / "join_split", folder / "full_join"]
    return {
        "diagnose": ["diagnose", logs[1], "--map-path", f"/data/tables={folder}"],
        "stage": ["diagnose", logs[1], "--stage", 6],
        "fleet": ["diagnose", *logs, recorded("healthy"), "--all"],
        "compare": ["compare", *logs],
        "jobs": ["compare", folder / "*join*", folder / "*join*"],
        "profile": ["profile", folder / "orders", "--key", "customer_id"],
        "plan": ["plan", "join", folder / "orders", folder / "customers", "--on", "customer_id", "--remedy", "salt"],
    }


def report(arguments, folder):
    run(*arguments, "--format", "html", "--output", folder / "report.html")
    return folder / "report.html"


def follow(browser, link):
    browser.send(
        "execute/async",
        script=f"addEventListener('hashchange', () => arguments[0]()); document.querySelector({link!r}).click()",
        args=[],
    )


def texts(browser, selector):
    return browser.evaluate(f"[...document.querySelectorAll({selector!r})].map(node => node.textContent)")


@pytest.mark.parametrize("view", ["diagnose", "stage", "fleet", "compare", "jobs", "profile", "plan"])
@pytest.mark.parametrize(("width", "scheme"), [(1100, "light"), (360, "dark")])
def test_hostile_text_stays_text(view, width, scheme, browser, commands, tmp_path):
    page = report(commands[view], tmp_path)
    browser.open(page, width, scheme)
    if view == "fleet":
        follow(browser, "table a")
    assert browser.console() == []
    assert [url for url in browser.requests() if not url.startswith("data:")] == [page.as_uri()]
    assert SHOWN[:20] in browser.evaluate("document.querySelector('main').textContent")
    assert browser.evaluate("document.images.length") == 0
    assert browser.evaluate("document.querySelector('section').firstChild.firstChild.className") == "tag"
    assert browser.evaluate("document.documentElement.scrollWidth") <= width
    rights = "[...document.querySelectorAll('td')].map(cell => cell.getBoundingClientRect().right)"
    assert max(browser.evaluate(rights), default=0) <= width
    assert b"\x1b" not in page.read_bytes()


def test_a_diagnosis_draws_its_evidence(browser, commands, tmp_path):
    browser.open(report(commands["diagnose"], tmp_path))
    assert SHOWN[:20] in browser.evaluate("document.querySelector('dd.key').textContent")
    assert browser.evaluate("document.querySelector('.guilty').textContent").startswith("SortMergeJoin")
    stragglers = browser.evaluate("[...document.querySelectorAll('.timeline rect.hot')].map(bar => bar.textContent)")
    assert any(text.startswith("task 34, succeeded: read 1,007,191 rows, ran 516 ms") for text in stragglers)
    assert browser.evaluate("document.querySelector('.pair').children.length") == 2


def test_the_fix_is_chosen_and_copied_by_keyboard(browser, commands, tmp_path):
    browser.open(report(commands["plan"], tmp_path))
    browser.devtools("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    browser.evaluate("document.querySelector('[role=tab]').focus()")
    browser.evaluate("void (window.setTimeout = () => 0)")  # The label would go back after two seconds.
    for key in (ARROW_RIGHT, TAB, ENTER):
        browser.press(key)
    wait_until(lambda: texts(browser, ".copy") == ["Copied"], "the button's label")
    assert browser.evaluate("navigator.clipboard.readText()") == run(*commands["plan"], "--emit", "sql").stdout.strip()
    browser.evaluate("document.querySelector('[role=tab]:last-child').click()")
    assert texts(browser, ".copy") == ["Copy"]
    browser.open(report([*commands["plan"][:-1], "broadcast"], tmp_path))
    browser.evaluate("document.querySelector('[role=tab]:last-child').click()")
    assert "`" not in texts(browser, "pre.steps")[0]
    assert texts(browser, "tr.chosen td")[-1].startswith("recommended")


def test_a_log_whose_data_is_absent_starts_with_what_to_do(browser, tmp_path):
    browser.open(report(["diagnose", recorded("killed_aqe_off")], tmp_path))
    labels = texts(browser, "main > section:first-of-type dt")
    assert labels.index("fix") < labels.index("run") < labels.index("why") < labels.index("key")
    assert len(texts(browser, "pre")) == len(texts(browser, ".copy")) == 2


def test_charts_name_their_tasks_and_no_bars_overlap(browser, tmp_path):
    browser.open(report(["diagnose", recorded("join_aqe_off")], tmp_path))
    (blamed,) = texts(browser, ".pair figure:first-child rect.hot")
    assert blamed == "task 189: 1,007,191 rows"
    bars = browser.evaluate("""[...document.querySelector('.timeline').querySelectorAll('rect:not(.busy)')]
        .map(bar => [bar.y, bar.x, bar.width].map(length => length.baseVal.value))""")
    assert len(bars) == 200
    assert all(a[0] != b[0] or a[1] + a[2] <= b[1] + 1e-3 for a, b in itertools.pairwise(sorted(bars)))


def test_a_listed_keys_partition_is_drawn_hot(browser, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"k": [*range(100_000), *[7] * 200]}), tmp_path / "table")
    arguments = ["profile", tmp_path / "table", "--key", "k", "--partitions", 1000]
    browser.open(report(arguments, tmp_path))
    (key,) = run_json(*arguments)["hot_keys"]
    assert [text.partition(":")[0] for text in texts(browser, "rect.hot")] == [f"partition {key['partition']}"]


def test_a_healthy_log_has_its_stages_by_time(browser, tmp_path):
    browser.open(report(["diagnose", recorded("healthy")], tmp_path))
    assert texts(browser, ".tag")[0] == "all clear"
    assert "join on payer_id" in " ".join(texts(browser, ".sortable td:first-child"))
    assert texts(browser, ".fold .guilty")
    by_time = texts(browser, ".sortable td:nth-child(2)")
    browser.evaluate("document.querySelector('.sortable th:nth-child(2) button').click()")
    assert by_time != texts(browser, ".sortable td:nth-child(2)") == sorted(by_time, key=int, reverse=True)


def test_a_value_keeps_its_spaces(browser, tmp_path):
    keys = ["UNKNOWN   "] * 300_000 + [" "] * 200_000 + [f"c{i}" for i in range(100_000)]
    pyarrow.parquet.write_table(pyarrow.table({"k": keys}), tmp_path / "table")
    arguments = ["profile", tmp_path / "table", "--key", "k"]
    browser.open(report(arguments, tmp_path))
    for shown in (run(*arguments).stdout, browser.evaluate("document.querySelector('main').innerText")):
        assert "'UNKNOWN   '" in shown
        assert "' '" in shown


def test_the_longest_task_may_be_one_that_failed(browser, tmp_path):
    log = recorded("out_of_memory")
    browser.open(report(["diagnose", log], tmp_path))
    longest = run("diagnose", log).stdout.partition("after up to ")[2].splitlines()[0]
    assert texts(browser, ".sortable th")[4:7] == ["all tasks", "median task", "longest task"]
    assert texts(browser, ".sortable td:nth-child(7)")[0] == longest


def test_a_fleets_table_is_not_clipped(browser, tmp_path):
    logs = map(recorded, ["dedup_without_group_limit", "five_value_window_aqe_off", "full_join_composite", "killed"])
    browser.open(report(["diagnose", *logs], tmp_path), 800)
    assert browser.evaluate("(table => table.scrollWidth - table.clientWidth)(document.querySelector('.scroll'))") == 0


def test_each_of_a_thousand_jobs_opens_and_leads_back(browser, tmp_path):
    (tmp_path / "logs").mkdir()
    log = recorded_bytes("join_then_group")
    for letters in itertools.product("abcdefghij", repeat=3):
        named = log.replace(b'"join_then_group"', f'"{"".join(letters)}"'.encode())
        (tmp_path / "logs" / "".join(letters)).write_bytes(pyarrow.compress(named, "zstd", asbytes=True))
    page = report(["diagnose", tmp_path / "logs"], tmp_path)
    assert page.stat().st_size < 10_000_000
    browser.open(page)
    jobs = texts(browser, "table a")
    assert len(jobs) == 1000
    follow(browser, "tr:last-child a")
    assert texts(browser, "h1")[0].startswith(jobs[-1])
    assert "customer_id" in texts(browser, "dd.where")[0]
    follow(browser, "nav a")
    assert texts(browser, "table a") == jobs
    assert browser.evaluate("document.activeElement.textContent") == jobs[-1]


def test_a_million_tasks_make_a_small_report(browser, tmp_path):
    def task(number):
        rows, start = (10**9 if number == 7 else 1000), 1000 + number // 400 * 10
        took = 900_000 if number == 7 else 10
        return (
            f'{{"Event":"SparkListenerTaskEnd","Stage ID":0,"Stage Attempt ID":0,'
            f'"Task End Reason":{{"Reason":"Success"}},'
            f'"Task Info":{{"Task ID":{number},"Index":{number},"Launch Time":{start},"Finish Time":{start + took},'
            f'"Executor ID":"{number % 100}","Host":"h"}},"Task Metrics":{{"Executor Run Time":{took},'
            f'"Input Metrics":{{"Records Read":{rows},"Bytes Read":{rows * 10}}}}}}}\n'
        )

    stage = {
        "Stage ID": 0,
        "Stage Attempt ID": 0,
        "Number of Tasks": 10**6,
        "Submission Time": 1000,
        "Completion Time": 901_000,
    }
    ends = [
        json.dumps({"Event": f"SparkListenerStage{what}", "Stage Info": stage}) + "\n"
        for what in ("Submitted", "Completed")
    ]
    log = ends[0] + "".join(map(task, range(10**6))) + ends[1]
    run("diagnose", "-", "--all", "--format", "html", "--output", tmp_path / "report.html", input=log.encode())
    assert (tmp_path / "report.html").stat().st_size < 5_000_000
    browser.open(tmp_path / "report.html")
    assert "longest of 1,000,000" in browser.evaluate("document.querySelector('.timeline').textContent")


def test_a_timeline_has_the_stuck_task_and_no_other_in_red(browser, tmp_path):
    browser.open(report(["diagnose", recorded("running")], tmp_path))
    red = texts(browser, ".timeline:first-of-type rect.hot title")
    assert red
    assert all("had not ended" in title for title in red)


def test_tasks_that_are_only_early_are_not_red(browser, tmp_path):
    browser.open(report(["diagnose", recorded("healthy")], tmp_path))
    assert texts(browser, ".timeline rect title")
    assert texts(browser, ".timeline rect.hot") == []


def test_a_few_huge_rows_are_drawn_in_bytes(browser, tmp_path):
    (application,) = run_json("diagnose", recorded("percentile"))["applications"]
    (stage,) = (each for each in application["stages"] if each["id"] == application["findings"][0]["stage"])
    browser.open(report(["diagnose", recorded("percentile")], tmp_path))
    bars, (hot,) = texts(browser, ".chart rect title"), texts(browser, ".chart rect.hot title")
    assert (len(bars), hot.endswith(" bytes")) == (stage["tasks"], True)


def test_each_stage_with_a_finding_opens(browser, tmp_path):
    log = FIXTURES / "field" / "delta_scd2.zstd"
    browser.open(report(["diagnose", log], tmp_path))
    opened = {text.split(",")[0] for text in texts(browser, "summary")}
    assert {
        f"Stage {finding['stage']}" for finding in run_json("diagnose", log)["applications"][0]["findings"]
    } <= opened

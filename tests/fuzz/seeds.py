"""python -m fuzz.seeds FOLDER: gives each fuzzer a folder of small valid inputs, made from the recorded logs."""

import gzip
import json
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet

from command import FIXTURES, recorded_bytes, run

SCENARIOS = ["full_join", "many_to_many", "running_sum", "killed", "partitioned_write", "join_after_union", "one_retry"]
TYPED = ["a, cast(b as decimal(10,2)), `c,d`.e", "a<=>b", "sum(DISTINCT x) AS y", "t desc nulls first", "1.5e3", "64m"]
TYPED += ["rows between 2 preceding and current row", "2024-02-29T04:05:06.7+05:30", "https://h/history/app/1/jobs/"]


def lean(value):
    """Without the bulky fields that nothing reads."""
    unread = {
        "physicalPlanDescription",
        "Details",
        "details",
        "Task Executor Metrics",
        "Push Based Shuffle",
        "Scope",
        "Storage Level",
    }
    if isinstance(value, dict):
        return {name: lean(each) for name, each in value.items() if name not in unread}
    return [lean(each) for each in value] if isinstance(value, list) else value


def events_of(scenario):
    return [json.loads(line) for line in recorded_bytes(scenario).splitlines()[:-1]]


def short_log(events):
    """Each stage keeps three tasks, and any that read much."""
    seen = Counter()
    for event in events:
        kind = event["Event"]
        if kind == "SparkListenerTaskEnd":
            seen[event["Stage ID"]] += 1
            read = event.get("Task Metrics", {}).get("Shuffle Read Metrics", {}).get("Total Records Read", 0)
            if seen[event["Stage ID"]] > 3 and read < 200_000:
                continue
        if kind not in ("SparkListenerTaskStart", "SparkListenerEnvironmentUpdate"):
            yield lean(event)


def node_texts(node):
    yield node["simpleString"]
    for child in node["children"]:
        yield from node_texts(child)


def saved_files(folder):
    pyarrow.parquet.write_table(
        pyarrow.table({"k": ["hot"] * 50_000 + [None] * 9_000 + ["a", "b"] * 500, "n": range(60_000)}),
        folder / "t.parquet",
    )
    options = "--partitions", 8, "--format", "json"
    yield run("profile", "t.parquet", "--key", "k", "--order", "n", *options, cwd=folder).stdout
    yield run("profile", "t.parquet", "--key", "k,n", *options, cwd=folder).stdout
    yield run("plan", "repartition", "t.parquet", "--by", "k", *options, cwd=folder).stdout


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    logs = [events_of(name) for name in SCENARIOS]
    plans = [event for events in logs for event in events if "sparkPlanInfo" in event]
    seeds = {
        "codecs": [path.read_bytes()[:12_000] for path in FIXTURES.glob("*/codecs/*")] + [gzip.compress(b"text" * 99)],
        "events": ["\n".join(json.dumps(event, separators=(",", ":")) for event in short_log(log)) for log in logs],
        "event_line": {
            (event["Event"], event.get("Task End Reason", {}).get("Reason")): json.dumps(event, separators=(",", ":"))
            for log in logs
            for event in log
        }.values(),
        "plan_text": {
            text for plan in plans for text in [*node_texts(plan["sparkPlanInfo"]), plan["physicalPlanDescription"]]
        },
        "typed_text": TYPED,
        "saved_json": saved_files(folder),
    }
    for fuzzer, inputs in seeds.items():
        (folder / fuzzer).mkdir(exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / fuzzer / f"seed{number}").write_bytes(content.encode() if isinstance(content, str) else content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The planner's predictions for the scenarios, against the tasks that real Spark runs before and after the fix."""

import pyspark
import pytest

from command import recorded, run_json
from rewrites.case import run_code
from scenarios.catalog import SCENARIOS
from scenarios.joins import filtered_orders, totals_by_customer
from scenarios.scenario import discard
from scenarios.session import SCALED_SETTINGS, local_spark, logging_to
from scenarios.tables import FILES, ORDER_ROWS, Tables

VERSION = min(pyspark.__version__[:3], "4.1")  # A later Spark is held to the latest recordings.
CARRIED = "order_id,amount,placed_at"


def join(other, on, how="inner", *options):
    return ["join", "orders", other, "--on", on, "--how", how, "--left-columns", CARRIED, *options]


def keyed(operation, by, *options):
    return [operation, "orders", "--by", by, "--columns", CARRIED, *options]


_INNER = join("customers", "customer_id")
_NULLS = join("customers", "referrer_id=customer_id", "left")
_RUNNING_SUM = ("--order", "placed_at", "--agg", "sum(amount) AS total")
_DEDUP = ("--order", "placed_at desc, order_id", "--top", "1")
# Each scenario as a command, with the remedy that it must get.
PLANS = {
    "healthy": (join("customers", "payer_id=customer_id"), "none"),
    "join_split": (_INNER, "none"),
    "null_join_split": (_NULLS, "none"),
    "join_then_group_forced": ([*_INNER, "--grouped"], "none"),
    "join_aqe_off": (_INNER, "aqe_settings"),
    "null_join_aqe_off": (_NULLS, "aqe_settings"),
    "join_under_threshold": (_INNER, "aqe_settings"),
    "join_2001_partitions": (_INNER, "aqe_settings"),
    "join_then_group": ([*_INNER, "--grouped"], "aqe_settings"),
    "right_hot_left_join": (
        ["join", "customers", "orders", "--on", "customer_id", "--how", "left", "--right-columns", CARRIED],
        "two_pass",
    ),
    "full_join": (join("customers", "customer_id", "full"), "two_pass"),
    "full_join_composite": (join("targets", "store_id,day", "full"), "two_pass"),
    "many_to_many": (join("offers", "product_id"), "salt_grid"),
    "many_to_many_aqe_off": (join("offers", "product_id"), "salt_grid"),
    "running_sum": (keyed("window", "customer_id", *_RUNNING_SUM), "order_ranges"),
    "five_value_window": (keyed("window", "region", *_RUNNING_SUM), "order_ranges"),
    "dedup_keeping_nulls": (keyed("window", "referrer_id", *_DEDUP, "--keep-nulls"), "route_nulls"),
    "dedup_without_group_limit": (keyed("window", "customer_id", *_DEDUP), "two_stage"),
    "repartition": (keyed("repartition", "customer_id"), "rebalance"),
    "partitioned_write": (keyed("repartition", "country", "--write"), "rebalance"),
}
# Their tasks are large in what they put out, which test_one_line_fixes.py measures.
SMALL_ON_INPUT = {"many_to_many", "many_to_many_aqe_off"}
# These joins' inputs are not plain files, so their advice comes from their logs.
INPUTS = {
    "join_one_map_task": lambda t: {"orders": t.orders("customer_id").coalesce(1), "customers": t.customers()},
    "join_after_union": lambda t: {"orders": filtered_orders(t), "customers": t.customers("shop")},
}


def settings_of(name):
    return SCALED_SETTINGS | dict(SCENARIOS[name].settings)


def plan_of(name, tables, arguments, *options, version=pyspark.__version__):
    conf = [f"--conf={key}={value}" for key, value in settings_of(name).items()]
    return run_json("plan", *arguments, *conf, "--cores", 2, "--spark", version, *options, cwd=tables)


def measure(log, counts_scans):
    """The most rows that a task read from a shuffle or, in the last stage, from a scan; and whether AQE split one."""
    (app,) = run_json("diagnose", log, "--no-data")["applications"]
    rows = [stage["summary"]["shuffle_read_records"][-1] for stage in app["stages"]]
    rows += [app["stages"][-1]["summary"]["input_records"][-1]] if counts_scans else []
    return max(rows), any(finding["cause"] == "split_by_aqe" for finding in app["findings"])


def run_fixed(name, remedy, tables, logs, inputs=lambda _: {}):
    with local_spark(name, settings_of(name) | remedy["settings"] | logging_to(logs)) as spark:
        result = run_code(spark, "pyspark", remedy["code"], inputs(Tables(spark, tables)))
        if name == "join_then_group":
            result = totals_by_customer(result)
        (SCENARIOS[name].action if name == "partitioned_write" else discard)(result, None)
    return measure(logs, "join" in name or "many" in name or remedy["name"] == "route_nulls")


def check(label, predicted_rows, predicted_split, measured):
    print(
        f"\n{label}: predicted {predicted_rows:,}, measured {measured[0]:,} ({predicted_rows / measured[0] - 1:+.0%})",
        end="",
    )
    assert (predicted_rows, predicted_split) == (pytest.approx(measured[0], rel=0.25), measured[1]), label


@pytest.mark.parametrize("name", PLANS)
def test_before_and_after_the_best_remedy(name, tables, tmp_path):
    arguments, expected = PLANS[name]
    remedies = plan_of(name, tables, arguments, version=VERSION)["remedies"]
    as_it_is = next(remedy for remedy in remedies if remedy["name"] == "none")
    before = measure(recorded(name, VERSION), counts_scans=False)
    check(f"{name} as it is", as_it_is["largest_task_rows"], as_it_is["aqe_splits"], before)
    assert remedies[0]["name"] == expected
    if expected != "none":
        best = plan_of(name, tables, arguments, "--remedy", expected)["remedies"][0]
        after = run_fixed(name, best, tables, tmp_path)
        check(f"{name} {expected}", best["largest_task_rows"], best["aqe_splits"], after)
        scan_task_rows = ORDER_ROWS / FILES
        assert after[0] <= max(before[0] / 5, scan_task_rows) or name in SMALL_ON_INPUT


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("join_aqe_off", "salt"),
        ("null_join_aqe_off", "spread_nulls"),
        ("partitioned_write", "writers_per_key"),
        ("repartition", "round_robin"),
    ],
)
def test_other_remedies(name, remedy, tables, tmp_path):
    chosen = plan_of(name, tables, PLANS[name][0], "--remedy", remedy)["remedies"][0]
    check(
        f"{name} {remedy}", chosen["largest_task_rows"], chosen["aqe_splits"], run_fixed(name, chosen, tables, tmp_path)
    )


@pytest.mark.parametrize("name", INPUTS)
def test_the_fix_that_a_diagnosis_ends_with(name, tables, tmp_path):
    log = recorded(name, VERSION)
    fix = run_json("diagnose", log, "--map-path", f"/data/tables={tables}")["applications"][0]["findings"][0]["fix"]
    check(f"{name} as it is", fix["largest_task_rows_before"], False, measure(log, counts_scans=False))
    check(
        f"{name} {fix['name']}",
        fix["largest_task_rows"],
        fix["aqe_splits"],
        run_fixed(name, fix, tables, tmp_path, INPUTS[name]),
    )


@pytest.mark.parametrize(
    "arguments",
    [
        keyed("aggregate", "customer_id", "--agg", "sum(amount)"),
        keyed("aggregate", "customer_id", "--agg", "count(DISTINCT amount)"),
        keyed("window", "customer_id", *_DEDUP),
    ],
)
def test_what_spark_absorbs_is_left_alone(arguments, tables):
    assert plan_of("dedup", tables, arguments)["remedies"][0]["name"] == "none"

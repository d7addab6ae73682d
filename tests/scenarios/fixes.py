"""The one-line fix for each scenario that AQE leaves skewed."""

from collections.abc import Callable
from typing import Any

from pyspark.sql import DataFrame

import unskew
from scenarios.joins import totals_by_customer
from scenarios.tables import Tables


def join(left: DataFrame, right: DataFrame, on: str | list[str], how: str = "inner", **options: Any) -> DataFrame:
    """The budget is scaled down as Spark's thresholds are. Otherwise most of these joins would just be broadcast."""
    return unskew.join(left, right, on, how, broadcast_budget="4m", keep_references=False, **options)


FIXES: dict[str, Callable[[Tables], DataFrame]] = {
    "join_aqe_off": lambda t: join(t.orders("customer_id"), t.customers(), "customer_id"),
    "null_join_aqe_off": lambda t: join(t.orders("referrer_id"), t.customers("referrer_id"), "referrer_id", "left"),
    "right_hot_left_join": lambda t: join(t.customers(), t.orders("customer_id"), "customer_id", "left"),
    "full_join": lambda t: join(t.orders("customer_id"), t.customers(), "customer_id", "full"),
    "full_join_composite": lambda t: join(t.orders("store_id", "day"), t.read("targets"), ["store_id", "day"], "full"),
    "join_then_group": lambda t: totals_by_customer(
        join(t.orders("customer_id"), t.customers(), "customer_id", grouped=True)
    ),
    "many_to_many": lambda t: join(t.orders("product_id"), t.read("offers"), "product_id"),
    "dedup_keeping_nulls": lambda t: unskew.dedup(
        t.orders("referrer_id"), "referrer_id", "placed_at desc, order_id", keep_nulls=True, keep_references=False
    ),
    "running_sum": lambda t: unskew.window(
        t.orders("customer_id"), "customer_id", "sum(amount) AS total", order="placed_at"
    ),
    "repartition": lambda t: unskew.repartition(t.orders("customer_id"), "customer_id"),
}

"""The kinds of random query, and the remedies that each must get. SEED chooses other queries."""

import itertools
import os
import random

from rewrites.case import Trial
from rewrites.groups import random_aggregate, random_repartition, random_top, random_window
from rewrites.joins import random_join

SEED = int(os.environ.get("SEED", "1"))
_JOIN_REMEDIES = """aqe_settings more_partitions distinct_keys spread_nulls route_nulls broadcast salt salt_grid
two_pass salt_matched bucketing"""
KINDS = {
    random_join: _JOIN_REMEDIES.split(),
    random_aggregate: ["two_stage"],
    random_top: ["two_stage", "route_nulls"],
    random_window: ["join_back", "order_ranges"],
    random_repartition: ["rebalance", "round_robin", "writers_per_key"],
}


def trials(kind, folder):
    for number in itertools.count():
        draw = random.Random(f"{SEED} {kind.__name__} {number}")
        yield Trial(kind(draw), draw, folder / kind.__name__ / str(number))

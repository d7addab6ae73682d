"""What the package's calls ran on real Spark."""

import json


def own_queries(logs):
    """The plan of each query that a call ran for itself."""
    (log,) = logs.glob("[!.]*")
    starts = [json.loads(line) for line in log.read_text().splitlines() if "SQLExecutionStart" in line[:90]]
    return [start["physicalPlanDescription"] for start in starts if "/unskew/_spark.py" in start["description"]]

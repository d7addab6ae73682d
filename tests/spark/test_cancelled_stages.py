"""One stage fails, and Spark stops the others of its query."""

import pytest

from command import run, run_json
from scenarios.session import local_spark, logging_to
from servers import wait_until


@pytest.mark.parametrize("adaptive", ["true", "false"])
def test_the_cause_leads_with_its_siblings_under_it(tmp_path, adaptive):
    settings = {
        "spark.master": "local[3]",
        "spark.sql.adaptive.enabled": adaptive,
        "spark.sql.execution.interruptOnCancel": "true",
    }
    with local_spark("siblings", logging_to(tmp_path) | settings) as spark:

        def stage(number, effect):
            return spark.range(number, number + 3000, 1, 1).where(f"{effect} IS NOT NULL").repartition(2)

        pause = "reflect('java.lang.Thread', 'sleep', 100L)"
        fail = f"if(id = 10, raise_error('java.lang.OutOfMemoryError: Java heap space'), {pause})"
        with pytest.raises(Exception, match="OutOfMemoryError"):
            stage(1, pause).union(stage(2, pause)).union(stage(0, fail)).collect()
        wait_until(lambda: not spark.sparkContext.statusTracker().getActiveStageIds(), "the other stages to stop")

    (application,) = run_json("diagnose", tmp_path)["applications"]
    (finding,) = application["findings"]
    assert "ran out of memory" in finding["headline"]
    assert sorted([finding["stage"], *finding["cancelled_stages"]]) == [0, 1, 2]
    assert "Spark cancelled stages" in run("diagnose", tmp_path).stdout

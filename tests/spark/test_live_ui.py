"""A running application's own UI."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from command import EXECUTABLE
from scenarios.scenario import discard
from scenarios.session import with_ui
from scenarios.tables import Tables
from servers import Relay, free_port, wait_until


@contextmanager
def watching(address, output, *options):
    with output.open("w") as text:
        process = subprocess.Popen(
            [EXECUTABLE, "watch", address, "--interval", "500ms", *options],
            stdout=text,
            stderr=subprocess.PIPE,
            text=True,
        )
    try:
        assert "watching" in process.stderr.readline()
        yield process
    finally:
        process.kill()
        process.communicate()


def test_watch_flags_the_straggler_while_it_runs(tables, tmp_path):
    port = free_port()
    with ThreadPoolExecutor() as pool, Relay(port) as relay, with_ui("stuck", port) as spark:
        t = Tables(spark, tables)
        joined = t.orders("customer_id").join(t.customers(), "customer_id", "full")
        hot_row = t.orders("customer_id").where("customer_id = 'VIP_USER'").first().order_id
        stall = f"if(order_id = {hot_row} AND name IS NOT NULL, java_method('java.lang.Thread', 'sleep', 600000L), '')"
        with (
            watching(relay.address, tmp_path / "text", "--patience", "10s") as follower,
            watching(f"http://127.0.0.1:{port}/jobs/", tmp_path / "json", "--format", "json") as stopped,
        ):
            relay.is_down = True
            assert "does not answer" in follower.stderr.readline()
            relay.is_down = False
            assert "answers again" in follower.stderr.readline()

            job = pool.submit(discard, joined.selectExpr("*", f"{stall} AS stall"), t)
            try:
                wait_until(lambda: "'VIP_USER'" in (tmp_path / "text").read_text(), "the hot key")
                assert "full outer join on customer_id" in (tmp_path / "text").read_text()
                assert "is waiting for 1 task" in stopped.stderr.readline()
                assert not job.done()
            finally:
                spark.sparkContext.cancelAllJobs()

            stopped.send_signal(signal.SIGINT)
            assert stopped.wait(30) == 0
            finding = json.loads((tmp_path / "json").read_text())["applications"][0]["findings"][0]
            assert (finding["operator"], finding["key_columns"], finding["unfinished"]) == (
                "join",
                ["customer_id"],
                True,
            )
            spark.stop()
            assert follower.wait(60) == 0

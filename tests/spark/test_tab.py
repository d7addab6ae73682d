"""The extension's tab in a real browser: in a running application's UI, and in a History Server."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pyspark
import pytest

import unskew
from browser import chromium
from command import run_json
from hot_join import SMALL
from scenarios.session import LOCAL_SETTINGS, logging_to
from servers import conf_options, free_port, history_server, run_checked, serving, spark_script, wait_until

MARKUP = "<img src=x onerror=alert(1)> &amp;"
JOB = f"""
import time
from pathlib import Path
from pyspark.sql import SparkSession, functions as F

spark = SparkSession.builder.config("spark.sql.extensions", "").getOrCreate()
def hot(value):
    key = F.when(F.expr("id % 10 > 0"), F.reverse(F.concat(F.lit(value[::-1]), F.expr("left('', id)"))))
    return spark.range(0, 40000, 1, 8).select(key.otherwise(F.expr("string(id % 500)")).alias("k"), "id")

keys = spark.range(0, 900, 1, 2).selectExpr("string(id) k")
hot("secret").join(keys, "k", "full").collect()
spark.conf.set("spark.unskew.recordValues", True)
hot({MARKUP!r}).join(keys, "k", "full").collect()
hot("x").selectExpr("mode(id % 2) OVER (PARTITION BY k ORDER BY id)").collect()
spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty(120_000)
Path("done").touch()
while not Path("stop").exists():
    time.sleep(0.1)
spark.stop()
"""


@contextmanager
def application(folder, port, settings):
    """Yields its process once the queries have run."""
    (folder / "job.py").write_text(JOB)
    ours = {
        "spark.jars": unskew.jar(),
        "spark.plugins": "unskew.Plugin",
        "spark.ui.enabled": "true",
        "spark.ui.port": port,
    }
    command = [spark_script("spark-submit"), *conf_options(LOCAL_SETTINGS | SMALL | ours | settings), "job.py"]
    with serving(command, port, folder / "job.log", PYSPARK_PYTHON=sys.executable) as job:
        wait_until(lambda: (folder / "done").exists() or job.poll() is not None, "the job's queries", seconds=600)
        assert job.poll() is None, (folder / "job.log").read_text()[-3000:]
        yield job


def check_tab(browser, address):
    browser.open(f"{address}/jobs/")
    browser.open(browser.evaluate("[...document.links].find(link => link.textContent.trim() == 'Skew').href"))
    cells = (
        "[...document.querySelectorAll('#skew-table tbody tr')].map(row => [...row.cells].map(cell => cell.innerText))"
    )
    skipped, named, withheld = browser.evaluate(cells)
    assert skipped[7].startswith("Skipped: the window by k needs whole keys")
    assert (named[2], named[3].rpartition(":")[0], named[7]) == (
        "left side of the full outer join on k",
        f"'{MARKUP}'",
        "Balanced",
    )
    assert int(named[5].split()[-2].replace(",", "")) < 36_000 / 4 < int(skipped[5].split()[-2].replace(",", ""))
    assert withheld[3].startswith("one value: ")
    assert browser.evaluate("document.querySelectorAll('#skew-table img').length") == 0

    query, stage = browser.evaluate(
        "[...document.querySelectorAll('#skew-table tbody tr:nth-child(2) a')].map(link => link.href)"
    )
    browser.open(stage)
    assert f"Stage {named[1]}" in browser.evaluate("document.title")
    browser.open(query)
    assert "UnskewArrange" in browser.evaluate("document.body.textContent")


def test_the_tab_live_and_in_a_history_server(tmp_path):
    port = free_port()
    with chromium(tmp_path) as browser:
        with application(tmp_path, port, logging_to(tmp_path / "logs")) as job:
            check_tab(browser, f"http://127.0.0.1:{port}")
            (live,) = run_json("diagnose", f"http://127.0.0.1:{port}", "--no-data")["applications"]
            assert [MARKUP] in [key["values"] for finding in live["findings"] for key in finding["hot_keys"]]
            queries = json.load(urlopen(f"http://127.0.0.1:{port}/api/v1/applications/{live['id']}/sql"))
            assert any(node["metrics"] for node in queries[0]["nodes"] if node["nodeName"] == "UnskewArrange")
            (tmp_path / "stop").touch()
            assert job.wait(60) == 0
        with history_server(tmp_path / "logs", tmp_path, SPARK_DAEMON_CLASSPATH=str(unskew.jar())) as address:
            check_tab(browser, f"{address}/history/{live['id']}")


SIGN_IN = """
import SERVLET.*;
import SERVLET.http.*;

public class SignIn implements Filter {
  public void init(FilterConfig config) {}
  public void destroy() {}

  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws java.io.IOException, ServletException {
    chain.doFilter(new HttpServletRequestWrapper((HttpServletRequest) request) {
      public String getRemoteUser() { return getParameter("user"); }
    }, response);
  }
}
"""


def test_the_uis_access_rules_guard_the_tab_and_its_records(tmp_path):
    servlet = "javax.servlet" if pyspark.__version__ < "4" else "jakarta.servlet"
    (tmp_path / "SignIn.java").write_text(SIGN_IN.replace("SERVLET", servlet))
    run_checked(["javac", "-proc:none", "-cp", Path(pyspark.__file__).parent / "jars" / "*", "SignIn.java"], tmp_path)
    port, rules = (
        free_port(),
        {"spark.ui.filters": "SignIn", "spark.acls.enable": "true", "spark.ui.view.acls": "owner"},
    )
    with application(tmp_path, port, rules | {"spark.driver.extraClassPath": tmp_path}):
        for page in ("unskew/", "unskew/json/"):
            assert b"onerror" in urlopen(f"http://127.0.0.1:{port}/{page}?user=owner").read()
            with pytest.raises(HTTPError, match="403"):
                urlopen(f"http://127.0.0.1:{port}/{page}?user=guest")

"""The code that `diagnose` suggests for a JDBC read, on a real database."""

from command import FIXTURES, run_json


def test_the_predicates_cover_every_row_once_and_are_even(spark, tmp_path):
    spark._jvm.System.setProperty("derby.stream.error.file", str(tmp_path / "derby.log"))
    (application,) = run_json("diagnose", FIXTURES / "field" / "jdbc_strides.zstd")["applications"]
    code = next(finding["suggestion"]["code"] for finding in application["findings"] if finding["suggestion"])
    url = "jdbc:derby:memory:predicates;create=true"
    rows = spark.range(4000).selectExpr("if(id < 100, NULL, if(id < 3600, id, id * 1000)) AS ID")
    rows.coalesce(1).write.jdbc(url, "tickets")
    names = {"spark": spark, "url": url, "properties": {}}
    exec(code.replace("YOUR_PARTITION_COLUMN", "ID"), names)
    sizes = names["df"].rdd.glom().map(len).collect()
    assert (sum(sizes), max(sizes) <= 400) == (4000, True)

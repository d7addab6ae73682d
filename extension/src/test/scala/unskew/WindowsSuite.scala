package unskew

import scala.util.Try

import org.apache.spark.sql.functions.{col, spark_partition_id}

/** Each window that is cured, by the size of its largest task, and each that is skipped, by its reason. */
final class WindowsSuite extends ShapesSuite {
  override def beforeAll(): Unit = {
    def view(name: String, maps: Int, key: String): Unit = spark
      .range(0, 16000, 1, maps)
      .selectExpr(s"$key AS k", "id * 7919 % 16001 AS t", "if(id % 3 = 0, id, NULL) AS v")
      .createOrReplaceTempView(name)
    view("hot", 16, "if(id % 10 > 0, 7, id % 500)")
    view("nulls", 16, "if(id % 10 > 0, NULL, id % 500)")
    view("few", 16, "id % 2")
    view("sorted", 2, "if(id < 8000, 7, id % 500)")
    spark.range(600).selectExpr("id AS k", "id AS w").createOrReplaceTempView("even")
  }

  private val byTime = "OVER (PARTITION BY k ORDER BY t)"

  cures("a running sum", s"SELECT *, sum(v) $byTime, avg(v) $byTime FROM hot")
  cures("too few keys", s"SELECT *, lag(v, 2, -1) $byTime, lead(v) $byTime FROM few")
  cures("no key", "SELECT *, last(v) IGNORE NULLS OVER (ORDER BY t DESC) FROM hot")
  cures("a first value", "SELECT *, first(v, true) OVER (PARTITION BY k ORDER BY t ROWS UNBOUNDED PRECEDING) FROM hot")
  cures("no order", "SELECT *, count(v) OVER (PARTITION BY k), max(v) OVER (PARTITION BY k) FROM hot")
  cures("rows that nearly all tie", "SELECT *, rank() OVER (PARTITION BY k ORDER BY t < 9) FROM hot")
  cures(
    "a dedup that keeps NULLs",
    s"FROM (SELECT *, row_number() $byTime n FROM nulls) SELECT * WHERE n = 1 OR k IS NULL"
  )
  cures("a join and then a window", s"SELECT *, sum(w) $byTime FROM hot JOIN even USING (k)")
  cures(
    "a join and then a dedup",
    s"FROM (SELECT *, rank() $byTime n FROM hot JOIN even USING (k)) SELECT * WHERE n = 1"
  )
  cures("a window and then a join", s"FROM (SELECT *, count(v) $byTime FROM hot) JOIN even USING (k) SELECT *")
  cures("a window and then a groupBy", s"SELECT k, sum(n) FROM (SELECT k, count(v) $byTime n FROM hot) GROUP BY k")
  cures(
    "pages of a key's rows",
    s"SELECT k, n div 9, sum(t) FROM (SELECT *, row_number() $byTime n FROM hot) GROUP BY 1, 2"
  )
  cures("sessions", s"SELECT *, sum(gap) $byTime FROM (SELECT *, int(t - lag(t) $byTime > 1) gap FROM hot)")

  cures(
    "a window after a dedup",
    s"SELECT k, t, lead(t) $byTime FROM (SELECT *, row_number() OVER (PARTITION BY k, t ORDER BY v) n FROM hot) WHERE n = 1"
  )

  private def over(window: String, table: String = "hot") = spark.sql(s"SELECT *, $window FROM $table")

  skips("another function", "ntile cannot")(over(s"ntile(4) $byTime"))
  skips("a sliding frame", "sliding frame")(over("sum(v) OVER (PARTITION BY k ORDER BY t ROWS 2 PRECEDING)"))
  skips("a running sum of doubles", "rounded differently")(over(s"sum(v / 3) $byTime"))
  skips("an average that doubles round", "may depend on their order")(over(s"avg(v * 99999999999) $byTime"))
  skips("a random order", "may differ when a task runs again")(over("rank() OVER (PARTITION BY k ORDER BY rand())"))
  skips("one map task's peers", "no column is known")(spark.sql("SELECT count(*) OVER (PARTITION BY k) FROM sorted"))
  skips("a repartition that Spark dropped", "partitioned by the key")(over(s"sum(v) $byTime").repartition(col("k")))
  skips("a groupBy of one task's rows", "all rows being in one task") {
    over("rank() OVER (ORDER BY t) n").groupBy("k").sum("n")
  }

  skips("a coalesce of one task's rows", "all rows being in one task")(over("rank() OVER (ORDER BY t)").coalesce(1))
  skips("rows in the order of their arrival", "no ORDER BY")(over("last(v, true) OVER (ROWS UNBOUNDED PRECEDING)"))
  skips("an order by a constant", "no ORDER BY")(over("row_number() OVER (PARTITION BY k ORDER BY 'a')"))
  skips("a key's last row", "order of each key's rows")(over(s"sum(v) $byTime s").groupBy("k").agg("s" -> "last"))
  skips("a sample", "Sample may give it other rows")(over(s"sum(v) $byTime", "hot TABLESAMPLE (90 PERCENT)"))
  skips("the first of tied rows", "v may differ when a task runs again") {
    over(s"sum(v) $byTime", "(SELECT *, row_number() OVER (PARTITION BY t ORDER BY k) n FROM hot) WHERE n = 1")
  }

  test("a sum overflows as in Spark") {
    for (ansi <- Seq("true", "false"); value <- Seq("v * 999999999999L", "CAST(v * 1e32 AS decimal(38))"))
      withSettings("spark.sql.ansi.enabled" -> ansi) {
        def query = over(s"sum($value) $byTime")
        val expected = Try(plainly(query).rows.sorted).toOption
        assertEquals(expected.isEmpty, ansi == "true")
        assertEquals(Try(Run(query).rows.sorted).toOption, expected)
      }
  }

  test("an ORDER BY that Spark dropped still holds") {
    def query = over("row_number() OVER (ORDER BY t)").orderBy("t")
    val ran = Run(query)
    assert(ran.isBalanced)
    assertEquals(ran.rows, plainly(query).rows)
  }

  for (between <- Seq("", "JOIN even USING (k)")) test(s"two windows of one order see its ties alike $between") {
    val tied = "OVER (PARTITION BY k ORDER BY t % 2 ROWS UNBOUNDED PRECEDING)"
    val numbered = s"SELECT *, count(t) $tied AS n FROM hot"
    val both = s"SELECT /*+ BROADCAST(even) */ n, max(n) $tied AS m FROM ($numbered) $between"
    val ran = Run(spark.sql(s"SELECT DISTINCT n = m FROM ($both)"))
    assert(ran.isBalanced)
    assertEquals(ran.rows, Seq("[true]"))
  }

  test("a cached window is balanced, and keeps its types") {
    def query = over(s"row_number() $byTime n")
    val expected = plainly(query.groupBy("k").max("n"))
    val cached = query.cache()
    try {
      assertEquals(Run(cached.groupBy("k").max("n")).rows.sorted, expected.rows.sorted)
      assert(cached.where("k = 7").select(spark_partition_id()).distinct().count() > 7)
    } finally cached.unpersist(): Unit
  }

  test("observing runs no job but the record's") {
    val (before, after) = (new Load(spark.sparkContext), new Load(spark.sparkContext))
    before.of(plainly(over(s"sum(v) $byTime")))
    assert(!withSettings(Settings.ModeKey -> "observe")(after.of(Run(over(s"sum(v) $byTime")))).isBalanced)
    assertEquals(
      (after.jobs.get, log.take().map(_.take(29))),
      (before.jobs.get + 1, List("would balance the window by k"))
    )
  }
}

package unskew

import org.apache.spark.sql.functions.expr
import org.apache.spark.{SPARK_VERSION, UnreliableShuffle}

/** Queries that Spark finishes, and that the extension's own passes and plans must not bring down. */
final class FailuresSuite extends SkewedTables {
  override protected def settings: Map[String, String] = super.settings ++ Map(
    "spark.sql.ansi.enabled" -> "true",
    "spark.serializer" -> "org.apache.spark.serializer.KryoSerializer",
    "spark.kryo.registrationRequired" -> "true"
  )

  test("left joins in a row add the same to the plan each") {
    def sizeOf(joins: Int) = withSettings("spark.sql.shuffle.partitions" -> "48", Settings.SlotsKey -> "500") {
      val hot = spark.range(2000, 2400).groupBy(expr("pmod(hash(id), 48)")).min("id").collect().map(_.getLong(1)).sorted
      val query = hot.take(joins).foldLeft(spark.range(0, 100, 1, 1).toDF("k")) { (rows, key) =>
        rows.join(spark.range(0, 1500, 1, 2).selectExpr(s"if(id < 100, id, $key) k", s"id c$key"), Seq("k"), "left")
      }
      val ran = Run(query)
      assertEquals((ran.rows.size, log.take().count(_.startsWith("balanced"))), (100, joins))
      ran.plan.toString.count(_ == '\n')
    }
    assert(sizeOf(10) < 11 * sizeOf(1))
  }

  test("an error in a first pass, on a row that Spark never reaches, leaves the stage to Spark") {
    events.createOrReplaceTempView("events")
    val query =
      keys.as("d").where("EXISTS (SELECT 1 FROM events e WHERE e.k = d.k AND (d.w + 1) / e.z > 0 AND t + w >= 0)")
    assertEquals(query.count(), 397L)
    assert(log.take().exists(_.contains("a first pass over its rows failed")))
  }

  test("a limit never meets a row that Spark would not") {
    assertEquals(events.join(keys, "k").groupBy("k").agg(expr("sum(w / z)")).take(5).length, 5)
    events.join(keys, "k").groupBy("k").sum("w").take(Rows)
    assert(log.take().exists(_.contains("could fail on a row that Spark would never reach")))
  }

  test("but is cured where nothing can fail") {
    assertEquals(ranked.take(Rows).toSeq.map(_.toString).sorted, plainly(ranked).rows.sorted)
    assert(wasBalanced)
  }

  test("neither the extension's log nor its failed tasks have a value of the data") {
    val dirty = events.join(keys, "k").withColumn("s", expr("if(z + w = 21 AND k = 7, 'secret', '1')"))
    val load = new Load(spark.sparkContext)
    load.of {
      dirty.selectExpr("sum(int(s)) OVER (PARTITION BY k ORDER BY t)").toLocalIterator()
      Run(spark.range(1).toDF())
    }
    assert(!load.failures.isEmpty && !load.failures.toString.contains("secret"), load.failures)
    val said = log.take()
    assert(said.nonEmpty && !said.exists(_.contains("secret")), said)
  }

  test("its jobs need no class to be registered with Kryo") {
    val random = keys.withColumn("u", expr("rand()"))
    withSettings(Settings.ExplodingJoinsKey -> "true") {
      assertEquals(Run(events.join(random, Seq("k"), "full")).rows.size, Rows + 103)
      assertEquals(Run(ranked).rows.size, Rows)
      events.repartition(expr("k")).write.saveAsTable("kryo")
    }
    assertEquals(log.take().map(_.take(8)), List.fill(3)("balanced"))
  }

  test("its shuffles are removed with the query's") {
    assume(SPARK_VERSION >= "4.1")
    def files = UnreliableShuffle.files
    val before = files
    withSettings("spark.sql.classic.shuffleDependency.fileCleanup.enabled" -> "true") {
      assert(Run(ranked.join(keys, Seq("k"), "full")).isBalanced)
    }
    val deadline = System.nanoTime + 20e9.toLong
    while ((files -- before).nonEmpty && System.nanoTime < deadline) Thread.sleep(20)
    assertEquals(files -- before, Set.empty[String])
  }

  test("under another shuffle manager it does nothing, and says so once") {
    val conf = spark.sessionState.conf
    conf.setConfString("spark.shuffle.manager", "org.apache.spark.shuffle.celeborn.SparkShuffleManager")
    try assert(Seq.fill(2)(Run(ranked)).forall(!_.isBalanced))
    finally UnreliableShuffle.passForSparks(conf)
    assertEquals(log.take().map(_.take(39)), List("does nothing under the shuffle manager "))
  }
}

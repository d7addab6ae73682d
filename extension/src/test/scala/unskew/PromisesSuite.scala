package unskew

import java.nio.file.{Files, Paths}

import org.apache.spark.Mishaps
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions._

/** Which rows share a task, and their order, where a query asks for that or its reader cannot be seen. */
final class PromisesSuite extends SkewedTables {
  override protected def settings: Map[String, String] = super.settings ++ Map(
    "spark.scheduler.barrier.maxConcurrentTasksCheck.maxFailures" -> "1",
    "spark.scheduler.barrier.maxConcurrentTasksCheck.interval" -> "1s",
    "spark.sql.adaptive.skewJoin.skewedPartitionFactor" -> "1"
  )

  private def tasksOfHotKey(rows: DataFrame): Int =
    rows.select("k").rdd.glom().collect().count(_.exists(_.get(0) == 7L))

  private def reordered[T](work: => T): T = new Mishaps(_ => false, reorders = true).befall(spark.sparkContext)(work)

  private val sources = Seq[(String, () => DataFrame)](
    "a window" -> (() => ranked),
    "an outer join" -> (() => keys.join(events, Seq("k"), "left"))
  )
  private val followers = Seq[(String, DataFrame => DataFrame)](
    "explode" -> (_.withColumn("e", explode(array(col("t"))))),
    "a UDF" -> (_.withColumn("e", udf((k: Long) => k).apply(col("k")))),
    "a broadcast join" -> (_.join(broadcast(keys.toDF("k", "e")), "k")),
    "a union" -> (rows => rows.union(rows.where("k = 1")))
  )
  for ((source, rows) <- sources; (name, follow) <- followers)
    skips(s"$source whose repartition Spark dropped, before $name", "partitioned by the key") {
      follow(rows().repartition(col("k")))
    }

  test("a sorted write after a repartition that Spark dropped gives a key one file") {
    val folder = Files.createTempDirectory(Paths.get(""), "sorted").toAbsolutePath
    val sorted = ranked.where("k = 7").repartition(16, col("k")).sortWithinPartitions("k", "t")
    sorted.write.mode("overwrite").partitionBy("k").parquet(folder.toString)
    assertEquals(folder.resolve("k=7").toFile.list().count(_.startsWith("part-")), 1)
  }

  skips("a sort of one task's rows", "all rows being in one task")(keyless.sortWithinPartitions("id"))
  skips("a repartition(1) of one task's rows", "all rows being in one task")(keyless.repartition(1))
  skips("a repartition(1) of a window's rows", "order of each key's rows")(ranked.repartition(1))

  skips("a sort after a window", "the query sorts each partition")(ranked.sortWithinPartitions("k", "t"))
  skips("a list of each session's rows", "order of each key's rows")(
    ranked.groupBy(expr("k * 100 + r div 99")).agg(collect_list("r"))
  )
  skips("a list in the order of a join's other side", "order of each key's rows") {
    val numbered =
      keys.selectExpr("k % 450 AS k", "w").selectExpr("k", "row_number() OVER (PARTITION BY k ORDER BY w) AS n")
    numbered.join(events, "k").groupBy("k", "z").agg(first("n"))
  }

  test("a limit after an ORDER BY that Spark dropped takes the first rows") {
    val rows = keyless.orderBy("t").withColumn("e", explode(array(col("z"), col("z")))).limit(3000)
    assertEquals(reordered(rows.agg(max("r")).head().getInt(0)), 1500)
  }

  test("also through a cache") {
    val cached = keyless.orderBy("t").cache()
    try assertEquals(Seq.fill(3)(reordered(cached.limit(100).agg(max("r")).head().getInt(0))), Seq(100, 100, 100))
    finally cached.unpersist(): Unit
  }

  private def inBarrier(rows: DataFrame): Int =
    rows.rdd.barrier().mapPartitions(own => Iterator(own.size)).collect().sum

  private def inTwoTasks[T](work: => T): T = withSettings("spark.sql.shuffle.partitions" -> "2")(work)

  test("a barrier stage has Spark's own tasks") {
    assertEquals(inBarrier(keyless), Rows)
    assertEquals(inTwoTasks(inBarrier(events.join(keys, "k"))), Rows)
    assertEquals(inTwoTasks(inBarrier(events.join(keys, "k").localCheckpoint())), Rows)
    assert(log.take().forall(_.startsWith("skipped the")))
  }

  test("so has the RDD of a DataFrame that was collected") {
    val rows = ranked
    assert(Run(rows).isBalanced)
    assertEquals(rows.queryExecution.toRdd.map(_.getLong(1)).glom().collect().count(_.contains(7L)), 1)
  }

  test("a cached join is put together in the order that Spark takes it to have") {
    val cached = inTwoTasks(events.join(keys, "k").cache())
    try {
      assertEquals((cached.collect().length, wasBalanced), (Rows, true))
      assertEquals(cached.queryExecution.toRdd.getNumPartitions, 2)
      val tasks = cached.sortWithinPartitions("k").rdd.map(_.getLong(0)).glom().collect().map(_.toSeq).toSeq
      assertEquals(tasks, tasks.map(_.sorted))
      cached
        .where("k < 9")
        .write
        .partitionBy("k")
        .mode("overwrite")
        .csv(Files.createTempDirectory(Paths.get(""), "csv").toString)
    } finally cached.unpersist(): Unit
  }

  test("a cache is cut, and its tasks are put together again for a reader that needs them") {
    val cached = inTwoTasks(ranked.cache())
    try {
      assertEquals((cached.count(), wasBalanced), (Rows.toLong, true))
      assertEquals((tasksOfHotKey(cached), inBarrier(cached)), (1, Rows))
      val lastOfKey = cached.groupBy("k").agg(last("r")).where("k = 7")
      assertEquals(Seq.fill(3)(reordered(lastOfKey.select("*").head().getInt(1))).distinct, Seq(6005))
    } finally cached.unpersist(): Unit
  }
}

package unskew

import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{broadcast, col, countDistinct, input_file_name}

/** Work that starts in a scan: a hot bucket, and a file with large arrays. */
final class ScansSuite extends SkewedTables {
  override protected def settings: Map[String, String] = super.settings + ("spark.sql.files.openCostInBytes" -> "128m")

  override def beforeAll(): Unit = {
    events.coalesce(1).write.bucketBy(16, "k").saveAsTable("one_file")
    events.write.bucketBy(16, "k").saveAsTable("many_files")
    events.coalesce(1).write.option("parquet.block.size", "9999").bucketBy(16, "k").saveAsTable("row_groups")
    keys.write.bucketBy(16, "k").saveAsTable("bucketed_keys")
    keys.createOrReplaceTempView("keys")
    for ((name, length) <- Seq("baskets" -> "if(id < 40, 500, 2)", "even_baskets" -> "20")) {
      val lines = s"transform(sequence(1, $length), n -> hash(id, n)) AS lines"
      spark.range(0, 1600, 1, 8).selectExpr("id", lines).write.saveAsTable(name)
    }
  }

  private def rowsOfFiles(rows: DataFrame): Seq[Long] = {
    rows.write.mode("overwrite").saveAsTable("written")
    spark.table("written").groupBy(input_file_name()).count().collect().map(_.getLong(1)).toSeq
  }

  test("cures a bucket of one file") {
    def query = spark.sql("FROM one_file LEFT JOIN keys USING (k) SELECT *")
    assert(
      withSettings("spark.sql.files.openCostInBytes" -> "1", "spark.sql.files.minPartitionNum" -> "1")(
        rowsOfFiles(query)
      ).max < 1000
    )
    assertEquals(Run(spark.table("written")).rows.sorted, plainly(query).rows.sorted)
  }

  cures("a bucket of several, in a full join", "FROM many_files FULL JOIN keys USING (k) SELECT *", _.made, times = 5)

  test("cures a join of two bucketed tables, with a filter and a file of several splits") {
    def query = spark.sql("FROM row_groups JOIN bucketed_keys USING (k) SELECT * WHERE t % 5 > 0")
    val ran = withSettings("spark.sql.files.maxPartitionBytes" -> "20k")(Run(query))
    assert(wasBalanced)
    assertEquals(ran.rows.sorted, plainly(query).rows.sorted)
  }

  test("a bucket of thousands of splits gets no job, which would need a task for each") {
    def query = spark.sql("FROM row_groups JOIN bucketed_keys USING (k) SELECT *")
    val load = new Load(spark.sparkContext)
    val ran = withSettings("spark.sql.files.maxPartitionBytes" -> "8b")(load.of(Run(query)))
    assertEquals((ran.isBalanced, load.jobs.get), (false, 1))
  }

  skips("a bucket whose rows a filter drops", "would not pay") {
    spark.sql("FROM one_file JOIN keys USING (k) SELECT * WHERE hash(t) % 50 = 0")
  }

  skips("a bucket whose order a groupBy sees", "order of each key's rows") {
    spark.sql("FROM one_file JOIN keys USING (k) SELECT k, last(t) GROUP BY k")
  }

  private def exploded(table: String): DataFrame = spark.sql(s"SELECT id, posexplode(lines) FROM $table")

  test("cures an explode of one file's large arrays, and keeps the order") {
    assertEquals(Run(exploded("baskets")).rows, plainly(exploded("baskets")).rows)
    assert(log.take().head.startsWith("balanced the explode of lines"))
    val rowsOfFile = rowsOfFiles(exploded("baskets"))
    assertEquals(rowsOfFile.sum, 40L * 500 + 1560 * 2)
    assert(rowsOfFile.max <= 2500, rowsOfFile)
  }

  test("also before a shuffle") {
    def query = exploded("baskets").repartition(3).agg(countDistinct("col"))
    assertEquals(Run(query).rows, plainly(query).rows)
    assert(wasBalanced)
  }

  test("cures a write of one row group, of which only one split has rows") {
    events.coalesce(1).write.saveAsTable("one_group")
    assertEquals(rowsOfFiles(spark.table("one_group")), Seq(Rows.toLong))
    val rowsOfFile = withSettings("spark.sql.files.maxPartitionBytes" -> "8k")(rowsOfFiles(spark.table("one_group")))
    assertEquals((rowsOfFile.sum, rowsOfFile.max < 1000), (Rows.toLong, true))
  }

  test("a file of many row groups, a partitioned write and a scan of nothing keep Spark's files") {
    events.coalesce(1).write.option("parquet.block.size", "4000").saveAsTable("many_groups")
    withSettings("spark.sql.files.maxPartitionBytes" -> "12k") {
      def files = rowsOfFiles(spark.table("many_groups")).sorted
      assertEquals((files, log.take()), (withSettings(Settings.ModeKey -> "off")(files), Nil))
    }
    exploded("baskets").selectExpr("id", "pos % 3 AS part").write.partitionBy("part").saveAsTable("parted")
    assert(log.take().head.endsWith(Reason.ManyFolders.text))
    val nothing = spark.table("parted").where("part = 9").join(broadcast(keys), col("id") === col("k"))
    assertEquals((rowsOfFiles(nothing), log.take()), (Nil, Nil))
  }

  test("even files, and elements that are only counted, get no job") {
    for (query <- Seq(() => exploded("even_baskets"), () => exploded("baskets").groupBy().count())) {
      val (before, after) = (new Load(spark.sparkContext), new Load(spark.sparkContext))
      def shape(run: Run) = run.plan.toString.replaceAll("\\d+", "")
      assertEquals(shape(after.of(Run(query()))), shape(before.of(plainly(query()))))
      assertEquals((after.jobs.get, log.take()), (before.jobs.get, Nil))
    }
  }

  test("an RDD of the explode has Spark's own tasks") {
    assertEquals(exploded("baskets").rdd.getNumPartitions, 8)
  }
}

package unskew

import java.util.concurrent.ThreadLocalRandom
import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.sql.functions._
import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.{Mishaps, SparkException}

/** Queries whose map output is lost after the first of their hot tasks has run. */
final class RetriesSuite extends SkewedTables {
  private val stamp = udf((_: Long) => ThreadLocalRandom.current.nextLong())
  private val coin = stamp.asNondeterministic()

  private def afterLoss(query: DataFrame, meanwhile: => Unit = ()): Seq[Row] = {
    val mishaps = new Mishaps(_ => false, reorders = true)
    mishaps.befall(spark.sparkContext) {
      val rows = query.toLocalIterator()
      val (before, rest) =
        Iterator.continually(rows).takeWhile(_.hasNext).map(_.next()).span(_.getAs[Any]("k") != 7L)
      val first = before.toVector :+ rest.next()
      meanwhile
      mishaps.lose()
      assert(mishaps.hasLost)
      first ++ rest
    }
  }

  private def keepsEachRow(name: String)(query: => DataFrame): Unit = test(s"each row comes once $name") {
    assertEquals(
      afterLoss(query).flatMap(row => Option(row.getAs[Any]("id"))).map(_.toString.toInt).sorted,
      0 until Rows
    )
    assert(wasBalanced)
  }

  private def stamped = events.withColumn("u", stamp(col("id")))

  for (how <- Seq("inner", "full"))
    keepsEachRow(s"after a UDF in one map task, in a join of type $how")(stamped.coalesce(1).join(keys, Seq("k"), how))
  keepsEachRow("after a UDF, in a window")(stamped.withColumn("r", expr("lag(t) OVER (PARTITION BY k ORDER BY t)")))
  keepsEachRow("after row_number() = 1") {
    val twice = events.withColumn("copy", expr("explode(array(1, 2))")).withColumn("o", coin(col("id")))
    val numbered = twice.withColumn("n", expr("row_number() OVER (PARTITION BY id ORDER BY o)"))
    numbered.where("n = 1").select("id", "k", "copy").coalesce(1).join(keys, Seq("k"), "left")
  }
  keepsEachRow("where a UDF computes the key") {
    events.withColumn("k", udf((k: Long) => k).apply(col("k"))).join(keys, Seq("k"), "full")
  }

  private val partners = Seq[(String, () => DataFrame)](
    "stamped by a UDF" -> (() => keys.withColumn("u", stamp(col("k")))),
    "deduplicated" -> (() => keys.withColumn("u", coin(col("k"))).groupBy("k").agg(first("u").as("u"))),
    "read from an RDD" -> (() =>
      spark.createDataFrame(spark.sparkContext.range(0, 500).map(_ -> System.nanoTime)).toDF("k", "u")
    )
  )
  for ((name, partner) <- partners; how <- Seq("inner", "full"))
    test(s"in a join of type $how, a hot key's rows all meet the same row of a side that is $name") {
      val rows = afterLoss(events.join(partner(), Seq("k"), how))
      assertEquals(rows.filter(_.getAs[Any]("k") == 7L).map(_.getAs[Long]("u")).distinct.size, 1)
      assert(wasBalanced)
    }

  skips("such a side if the driver cannot keep it", "too large to keep on the driver") {
    val beside = keys.where("k > 400 AND pmod(hash(k), 16) = pmod(hash(7L), 16)").head().getLong(0)
    val padding = udf((w: Long) => if (w == 3 * beside) "x" * (33 << 20) else "")
    events.join(keys.groupBy(expr("k % 999 AS k")).agg(padding(expr("max(w)")).as("u")), "k")
  }
  skips("an outer join of a sample", "Sample may give it other rows")(events.sample(0.9).join(keys, Seq("k"), "full"))
  skips("rows that round robin deals by a UDF's values", "deal its rows to other tasks") {
    stamped.repartition(8).join(keys, "k")
  }
  skips("a window that sums a UDF's values", "u may differ") {
    stamped.selectExpr("max(u) OVER (PARTITION BY k ORDER BY t)")
  }
  skips("a window without a key over rows that are numbered by their arrival", "n may differ") {
    events
      .repartition(col("z"))
      .withColumn("n", monotonically_increasing_id())
      .selectExpr("n", "rank() OVER (ORDER BY t)")
  }

  private def changing = {
    val rows = spark.sparkContext.range(0, Rows.toLong, 1, 8).map { id =>
      (id, if (id % 4 > 0) 7L else id % 397, id + RetriesSuite.version.get)
    }
    spark.createDataFrame(rows).toDF("id", "k", "v")
  }

  private def failsIfChanged(name: String)(query: => DataFrame): Unit =
    test(s"$name fails, and says why, only if its source has changed") {
      assertEquals(afterLoss(query).map(_.toString).sorted, plainly(query).rows.sorted)
      val error = intercept[SparkException](afterLoss(query, RetriesSuite.version.incrementAndGet(): Unit))
      assert(error.getMessage.contains("a source has changed while the query ran"), error)
    }

  failsIfChanged("a running sum")(changing.selectExpr("*", "sum(v) OVER (PARTITION BY k ORDER BY id)"))
  failsIfChanged("a full join") {
    changing.join(keys.withColumnRenamed("k", "j"), expr("k = j AND v % 2 = w % 2"), "full")
  }
}

object RetriesSuite {
  private val version = new AtomicLong
}

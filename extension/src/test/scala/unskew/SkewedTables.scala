package unskew

import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.expr

/** Key 7 has three quarters of `events`, whose row 4001 is dirty. `keys` has one row for each key, and some more. */
abstract class SkewedTables extends ShapesSuite {
  protected val Rows: Int = 8000

  protected def events: DataFrame = spark
    .range(0, Rows.toLong, 1, 8)
    .selectExpr("id", "if(id % 4 > 0, 7, id % 397) k", "id * 7919 % 8009 t", "if(id = 4001, 0, 1) z")

  protected def keys: DataFrame = spark.range(0, 500, 1, 2).selectExpr("id k", "id * 3 w")

  protected def ranked: DataFrame = events.withColumn("r", expr("rank() OVER (PARTITION BY k ORDER BY id)"))

  protected def keyless: DataFrame = events.withColumn("r", expr("row_number() OVER (ORDER BY t)"))

  protected def wasBalanced: Boolean = log.take().exists(_.startsWith("balanced"))
}

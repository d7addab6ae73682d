package unskew

import scala.util.Random

/** A random query in SQL. `features` name its parts, so that a run can tell what it covered. */
abstract class RandomQuery(random: Random) {
  def sql: String
  def features: Set[String]
  def isOrdered: Boolean = false

  protected def explodes: Boolean = false
  protected def among[T](choices: T*): T = choices(random.nextInt(choices.size))
  protected def chance(percent: Int): Boolean = random.nextInt(100) < percent

  private val isCompiled = chance(4)

  /** Settings for both runs. Compiling takes most of a query's time here, so only some run as in production. */
  val sharedSettings: Map[String, String] = Map(
    "spark.sql.shuffle.partitions" -> RandomTables.Partitions.toString,
    "spark.sql.ansi.enabled" -> chance(50).toString,
    "spark.sql.codegen.wholeStage" -> isCompiled.toString,
    "spark.sql.codegen.factoryMode" -> (if (isCompiled) "FALLBACK" else "NO_CODEGEN")
  )

  /** Each call gives other thresholds, and so other pieces. */
  def thresholds(): Map[String, String] = Map(
    "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> among("600b", "900b", "1300b"),
    "spark.sql.adaptive.skewJoin.skewedPartitionFactor" -> (if (explodes) "1000" else among("1", "2")),
    "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes" -> among("1g", "1g", "1000b"),
    "spark.sql.adaptive.coalescePartitions.enabled" -> chance(80).toString,
    "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> among("1b", "1k"),
    Settings.ExplodingJoinsKey -> explodes.toString
  )
}

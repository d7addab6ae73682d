package unskew

import java.util.Locale

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.QueryStageExec

/** What replaces the parts of Spark that the extension relies on. */
object Engines {
  private val SparksShuffle = Set("sort", "tungsten-sort", "org.apache.spark.shuffle.sort.sortshufflemanager")

  def strangerIn(stage: SparkPlan): Option[String] =
    if (isColumnar(stage)) Some("a columnar engine, whose operators it does not know")
    else foreignShuffle(stage).map(name => s"the shuffle manager $name, which may not let two tasks read one block")

  /** Comet, Gluten and RAPIDS replace Spark's operators, some of them only after the extension has seen the plan. */
  private def isColumnar(stage: SparkPlan): Boolean = stage.exists {
    case input: QueryStageExec => input.plan.exists(isForeign)
    case operator => isForeign(operator)
  }

  private def isForeign(operator: SparkPlan): Boolean = {
    val name = operator.getClass.getName
    (!name.startsWith("org.apache.spark.sql.execution.") || name.contains("ColumnarShuffle")) &&
    operator.supportsColumnar
  }

  /** Celeborn, for one, refuses overlapping reads of a partition. A stage that reads no other has nothing to cut. */
  private def foreignShuffle(stage: SparkPlan): Option[String] =
    Option(stage.conf.getConfString("spark.shuffle.manager", null))
      .filter(name => !SparksShuffle(name.toLowerCase(Locale.ROOT)) && stage.exists(_.isInstanceOf[QueryStageExec]))
}

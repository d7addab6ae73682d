package unskew

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec

/** Rewrites one stage of a query, after the shuffles that it reads have been written. */
trait StageRule {
  def apply(stage: SparkPlan, settings: Settings): Outcome
}

/** `plan` is the stage itself if nothing was changed. */
final case class Outcome(plan: SparkPlan, skews: Seq[Skew])

/** Skew that a rule found, in words that hold no value of the data. It was cured unless there is an `obstacle`. */
final case class Skew(shuffle: ShuffleQueryStageExec, place: String, size: String, obstacle: Option[String]) {
  def refused(why: String): Skew = copy(obstacle = obstacle.orElse(Some(why)))
}

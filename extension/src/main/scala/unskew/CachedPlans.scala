package unskew

import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan, RepartitionByExpression, Window}
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.{TreeNodeTag, TreePattern}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.internal.SQLConf

/**
 * Spark runs no `AQEShuffleReadRule` on the last stage of a cached plan, so nothing there would hold a new plan to a
 * `repartition` that Spark has dropped. The joins and windows of a plan that has none are marked while it can still be
 * seen.
 */
object CachedPlans {
  private val PromisesNothing = TreeNodeTag[Unit]("unskew.promisesNothing")

  def isBeingPlanned(conf: SQLConf): Boolean =
    conf.getConfString("spark.sql.adaptive.applyFinalStageShuffleOptimizations", "true") == "false"

  def promisesNoPartitioning(stage: SparkPlan): Boolean =
    stage.outputPartitioning.isInstanceOf[UnknownPartitioning] ||
      stage.exists(_.logicalLink.exists(_.getTagValue(PromisesNothing).isDefined))

  final class Mark(log: DriverLog) extends Rule[LogicalPlan] {
    override def apply(plan: LogicalPlan): LogicalPlan = Guard(log, plan) {
      if (isBeingPlanned(conf) && !plan.exists(mayBeDropped))
        plan.collect { case step @ (_: Join | _: Window) => step }.foreach(_.setTagValue(PromisesNothing, ()))
      plan
    }

    private def mayBeDropped(step: LogicalPlan): Boolean =
      step.isInstanceOf[RepartitionByExpression] && step.containsAnyPattern(TreePattern.JOIN, TreePattern.WINDOW)
  }
}

package unskew

import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreePattern
import org.apache.spark.sql.internal.SQLConf

/** Changes nothing. Without AQE no other hook runs, so this is the place to say why a join or a window gets no help. */
final class NoticeInactivity(log: DriverLog) extends Rule[LogicalPlan] {
  override def apply(plan: LogicalPlan): LogicalPlan = Guard(log, plan) {
    val isHelpless =
      plan.containsAnyPattern(TreePattern.JOIN, TreePattern.WINDOW) && (!conf.adaptiveExecutionEnabled || joinsStreams(
        plan
      ))
    if (isHelpless && !Settings.isOff(conf)) {
      log.warnOnce(
        if (plan.isStreaming) "does nothing in this stream, since Spark runs it without adaptive execution"
        else s"does nothing while ${SQLConf.ADAPTIVE_EXECUTION_ENABLED.key} is false"
      )
    }
    plan
  }

  private def joinsStreams(plan: LogicalPlan): Boolean = plan.isStreaming && plan.exists {
    case join: Join => join.children.forall(_.isStreaming)
    case _ => false
  }
}

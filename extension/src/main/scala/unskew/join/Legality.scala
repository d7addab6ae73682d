package unskew.join

import org.apache.spark.sql.catalyst.expressions.{AttributeReference, Expression, RowOrdering}
import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, QueryStageExec}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec
import org.apache.spark.sql.execution.python.EvalPythonExec
import org.apache.spark.sql.execution.window.{WindowExec, WindowGroupLimitExec}

import unskew.tasks.{ShuffleRead, Stability}

/** Why tasks must stay as they are. If a step `onlyNeedsWholeTasks`, they may be cut and put together again before it. */
final case class Obstacle(reason: String, onlyNeedsWholeTasks: Boolean = false)

/** When a task may be cut. Whatever is not listed here may not. */
object Legality {
  val RowsAreAlike: String = "its hot rows come from one map task, and no column is known to tell them apart on a retry"

  /** The child whose pieces pass through this operator, since it gives the same rows however they are dealt to tasks. */
  def streamedChild(plan: SparkPlan): Option[SparkPlan] = plan match {
    case _ if !plan.expressions.forall(atMostCounts) => None
    case join: BroadcastHashJoinExec => Some(if (join.buildSide == BuildLeft) join.right else join.left)
    case _ if !needsNoDistribution(plan) => None
    case _: ProjectExec | _: FilterExec | _: SortExec | _: GenerateExec | _: ExpandExec | _: EvalPythonExec |
        _: BaseAggregateExec | _: LocalLimitExec =>
      plan.children.headOption
    case _ => None
  }

  /** An operator that takes the rows of any number of tasks, and promises nothing of its own. */
  def takesAnyTasks(plan: SparkPlan): Boolean = isDeterministic(plan) && (plan match {
    case _: UnionExec | _: CoalesceExec | _: CollectLimitExec | _: TakeOrderedAndProjectExec => true
    // Not a streamed child, since a copy of it would have a count of its own.
    case _: CollectMetricsExec => true
    case _: WriteFilesExec | _: DataWritingCommandExec | _: DeserializeToObjectExec => true
    case _ => false
  })

  /** Why pieces cannot pass through an operator that is neither of those. */
  def whyStops(plan: SparkPlan): Obstacle =
    if (!isDeterministic(plan))
      Obstacle(s"a non-deterministic expression in ${plan.nodeName} may depend on a row's task")
    else Obstacle(s"${plan.nodeName} follows, and may rely on a key's rows being together")

  def obstacleToJoin(join: ShuffledJoin): Option[String] =
    if (!hasKnownType(join)) Some("this type of join is not known")
    else if (!isDeterministic(join.operator)) Some("its condition is not deterministic")
    else if (!RowOrdering.isOrderable(join.keys(Side.Left))) Some("its keys cannot be sorted")
    else
      join.operator.children
        .flatMap(unknownStep)
        .headOption
        .map(step => s"it reads from ${step.nodeName}, which is not known to be safe to run again")

  /** Matches are remembered by the columns that decide them, which must be the same when a task runs again. */
  def obstacleToCutting(join: ShuffledJoin, side: Side): Option[String] = {
    def unstable(of: Side) = join.deciding(of).intersect(Stability.GivenItsSources.unstableColumns(join.input(of)))
    val remembersRows = join.condition.isDefined && join.keepsUnmatched(side.other)
    val culprit = if (remembersRows) Side.Both.flatMap(unstable).headOption else None
    culprit.map(column => s"its condition uses ${column.name}, which may differ when a task runs again")
  }

  def obstacleToRead(read: ShuffleRead): Option[String] =
    if (read.exchange.shuffleOrigin == ENSURE_REQUIREMENTS) None
    else Some("the query's own repartition asks for each key's rows to be together")

  /** Spark drops an ORDER BY whose input is one sorted task. A window's ranges keep that order, and no other pieces do. */
  def obstacleInStage(read: ShuffleRead, stage: SparkPlan): Option[String] = stage.collectFirst {
    case step if read.isOnePartition && mayReorder(step) => "a later step may rely on all rows being in one task"
  }

  private def mayReorder(step: SparkPlan): Boolean = step match {
    case ShuffledJoin(_) | Regroup(_) | _: CoalesceExec => true
    case limit: CollectLimitExec => limit.offset > 0
    case _ => false
  }

  /** Whether each task that computes this plan's partition gets the same rows. An aggregate may depend on their order. */
  def givesSameRowsTwice(plan: SparkPlan): Boolean = !plan.exists(dependsOnOrder)

  private def dependsOnOrder(plan: SparkPlan): Boolean = plan match {
    case _: BaseAggregateExec | _: WindowExec | _: WindowGroupLimitExec | _: LocalLimitExec | _: EvalPythonExec => true
    case _ => false
  }

  private def unknownStep(input: SparkPlan): Option[SparkPlan] = input.find {
    case step if !isDeterministic(step) => true
    case _: QueryStageExec | _: AQEShuffleReadExec | _: FileSourceScanExec | ShuffledJoin(_) => false
    case step => streamedChild(step).isEmpty && !dependsOnOrder(step)
  }

  private def hasKnownType(join: ShuffledJoin): Boolean = join.joinType match {
    case _: InnerLike | LeftOuter | RightOuter | FullOuter | LeftSemi | LeftAnti | _: ExistenceJoin => true
    case _ => false
  }

  private def isDeterministic(plan: SparkPlan): Boolean = plan.expressions.forall(_.deterministic)

  /** Delta's MERGE counts its rows in expressions that it calls non-deterministic, only so that Spark keeps them. */
  private def atMostCounts(expression: Expression): Boolean = expression.deterministic || {
    val name = expression.getClass.getName
    val counts = name.startsWith("org.apache.spark.sql.delta.metric.") && name.endsWith("IncrementMetric")
    def inherits = expression.mapChildren(child => AttributeReference("child", child.dataType)()).deterministic
    (counts || inherits) && expression.children.forall(atMostCounts)
  }

  private def needsNoDistribution(plan: SparkPlan): Boolean =
    plan.requiredChildDistribution.forall(_ == UnspecifiedDistribution)
}

package unskew.tasks

import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateFunction, Count, Max, Min, Sum}
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanExec, QueryStageExec}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, FileScan}
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.execution.python.EvalPythonExec
import org.apache.spark.sql.types.{DecimalType, LongType}

/**
 * After an executor is lost, Spark computes its map tasks again, while other tasks have already used their first
 * output. A sum of doubles may then end in other digits, so a row must not be told by such a column.
 */
final class Stability private (isFixed: SparkPlan => Boolean, trusted: Seq[SparkPlan] = Nil) {

  /** Takes these operators to give the same values whenever their inputs are the same. */
  def trusting(operators: Seq[SparkPlan]): Stability = new Stability(isFixed, operators)

  /** The columns that are not known to come out with the same bytes each time. */
  def unstableColumns(plan: SparkPlan): AttributeSet = plan match {
    case stage: QueryStageExec => unstableColumns(stage.plan)
    case adaptive: AdaptiveSparkPlanExec => byPosition(adaptive.executedPlan, adaptive.output)
    case reused: ReusedExchangeExec => byPosition(reused.child, reused.output)
    case cached: InMemoryTableScanExec => byPosition(cached.relation.cachedPlan, cached.relation.output)
    case union: UnionExec => AttributeSet.fromAttributeSets(union.children.map(byPosition(_, union.output)))
    case _ if plan.children.isEmpty => if (isFixed(plan)) AttributeSet.empty else plan.outputSet
    case _ =>
      val inherited = unstableInput(plan)
      inherited ++ representatives(plan) ++ (if (isExact(plan, inherited)) AttributeSet.empty
                                             else plan.outputSet -- plan.inputSet)
  }

  /** A step that may let other rows through when it runs again, such as a sample, or a filter on a row's number. */
  def unstableChoice(plan: SparkPlan): Option[SparkPlan] = plan match {
    case stage: QueryStageExec => unstableChoice(stage.plan)
    case adaptive: AdaptiveSparkPlanExec => unstableChoice(adaptive.executedPlan)
    case reused: ReusedExchangeExec => unstableChoice(reused.child)
    case cached: InMemoryTableScanExec => unstableChoice(cached.relation.cachedPlan)
    case _: SampleExec | _: LimitExec | _: TakeOrderedAndProjectExec => Some(plan)
    case _: FilterExec | _: BaseJoinExec | _: GenerateExec if !isExact(plan, unstableInput(plan)) => Some(plan)
    case _ => plan.children.flatMap(unstableChoice).headOption
  }

  private def unstableInput(plan: SparkPlan): AttributeSet =
    AttributeSet.fromAttributeSets(plan.children.map(unstableColumns))

  private def isExact(plan: SparkPlan, unstable: AttributeSet): Boolean =
    plan.expressions.forall(_.deterministic) && (plan match {
      case _: ProjectExec | _: FilterExec | _: EvalPythonExec | _: GenerateExec | _: ExpandExec | _: BaseJoinExec =>
        plan.references.intersect(unstable).isEmpty
      case aggregate: BaseAggregateExec =>
        unstable.isEmpty && aggregate.aggregateExpressions.forall(call => ignoresOrder(call.aggregateFunction))
      case _ => trusted.exists(_.eq(plan)) && plan.references.intersect(unstable).isEmpty
    })

  /** Under a collation, whichever of a group's keys comes first stands for it. */
  private def representatives(plan: SparkPlan): AttributeSet = plan match {
    case _: BaseAggregateExec => plan.outputSet.filter(_.dataType.catalogString.contains(" collate "))
    case _ => AttributeSet.empty
  }

  private def ignoresOrder(function: AggregateFunction): Boolean = function match {
    case _: Count => true
    case _: Sum | _: Min | _: Max => function.dataType == LongType || function.dataType.isInstanceOf[DecimalType]
    case _ => false
  }

  private def byPosition(plan: SparkPlan, names: Seq[Attribute]): AttributeSet = {
    val unstable = unstableColumns(plan)
    AttributeSet(plan.output.zip(names).collect { case (column, name) if unstable.contains(column) => name })
  }
}

object Stability {

  /** A database or the user's own RDD may give other values each time, such as the time of reading. */
  val Known: Stability = new Stability({
    case _: FileSourceScanExec | _: RangeExec | _: LocalTableScanExec => true
    case scan: BatchScanExec =>
      scan.scan.isInstanceOf[FileScan] || scan.scan.getClass.getName.startsWith("org.apache.iceberg.")
    case scan: RDDScanExec => scan.rdd.isCheckpointed
    case scan => scan.nodeName.startsWith("Scan hive")
  })

  /** For the columns that decide a join. If a source changes those between two reads, Spark's own join is wrong too. */
  val GivenItsSources: Stability = new Stability(_ => true)
}

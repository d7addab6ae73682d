package unskew.join

import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.physical.{ClusteredDistribution, HashPartitioning}
import org.apache.spark.sql.execution.aggregate._
import org.apache.spark.sql.execution.window.WindowExec
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.sql.types.{DoubleType, FloatType}

import unskew.tasks.{Parts, Pieces, Store}

/**
 * A groupBy that relies on a join's partitioning. Each piece aggregates its own rows, and only those partial results
 * are shuffled to where they are merged. Tasks that were not cut shuffle nothing.
 */
final class Regroup private (merging: BaseAggregateExec) {
  def input: SparkPlan = merging.child

  /** If the groups are the join's keys, a task's pieces merge into one task again, as later steps may need. */
  def restoresTasks: Boolean = input.collectFirst { case ShuffledJoin(join) => join }.exists { join =>
    merging.groupingExpressions.size <= join.keys(Side.Left).size
  }

  def obstacle: Option[Obstacle] =
    if (restoresTasks && merging.aggregateExpressions.exists(call => keepsValues(call.aggregateFunction)))
      Some(
        Obstacle(
          "an aggregate that keeps every value follows on the same key, and would only inherit the hot key",
          onlyNeedsWholeTasks = true
        )
      )
    else if (hasOwnSort(input) || seesWindowsOrder)
      Some(Obstacle("an aggregate follows that may rely on the order of each key's rows"))
    else None

  def over(child: SparkPlan): SparkPlan = merging.withNewChildren(Seq(child))

  /** `partial` is the input, cut. */
  def apply(partial: Pieces): Pieces = {
    val cut = partial.tasks.filter(partial.isCut)
    val ways = if (restoresTasks) 1 else partial.counts.max
    val groups = HashPartitioning(merging.groupingExpressions.map(_.toAttribute), ways)
    val store = new Store(Parts.inAnyOrder(cut.flatMap(partial.of)), groups)
    val merged = cut.zip(store.parts(Store.ranges(cut.map(partial.counts))).grouped(ways).toSeq).toMap
    val pieces = partial.tasks.map(task => merged.getOrElse(task, partial.of(task)))
    if (restoresTasks) {
      val whole = Parts.arrange(partial.plan, pieces, Some(input.outputPartitioning))
      Pieces.whole(over(whole), pieces.size)
    } else {
      val grouped = Pieces.arranged(partial.plan, pieces)
      grouped.through(withoutDistribution.withNewChildren(Seq(grouped.plan)))
    }
  }

  private def withoutDistribution: SparkPlan = merging match {
    case hash: HashAggregateExec => hash.copy(requiredChildDistributionExpressions = None)
    case objects: ObjectHashAggregateExec => objects.copy(requiredChildDistributionExpressions = None)
    case sorted: SortAggregateExec => sorted.copy(requiredChildDistributionExpressions = None)
    case _ => merging
  }

  private def keepsValues(function: AggregateFunction): Boolean = function match {
    case _: ApproximatePercentile => false
    case _ => function.isInstanceOf[TypedImperativeAggregate[_]]
  }

  /** With no shuffle between them, `last` or a sum of doubles takes a key's rows in the window's order. */
  private def seesWindowsOrder: Boolean = input.exists(_.isInstanceOf[WindowExec]) &&
    merging.aggregateExpressions.map(_.aggregateFunction).exists {
      case _: Count | _: Min | _: Max => false
      case sum @ (_: Sum | _: Average) => Seq(FloatType, DoubleType).contains(sum.children.head.dataType)
      case _ => true
    }

  /** A sort that no operator asks for is the user's, as in `sortWithinPartitions` before `first`. */
  private def hasOwnSort(plan: SparkPlan): Boolean =
    plan.children.zip(plan.requiredChildOrdering).exists { case (child, order) =>
      child match {
        case sort: SortExec if sort.sortOrder.size > order.size => true
        case _ => hasOwnSort(child)
      }
    }
}

object Regroup {
  def unapply(plan: SparkPlan): Option[Regroup] = plan match {
    case aggregate: BaseAggregateExec if isKnown(aggregate) && needsGroupsTogether(aggregate) =>
      if (readsPartialResults(aggregate)) Some(new Regroup(aggregate))
      else inHalves(aggregate).map(new Regroup(_))
    case _ => None
  }

  private def isKnown(aggregate: BaseAggregateExec): Boolean =
    !aggregate.isStreaming && aggregate.expressions.forall(_.deterministic) && (aggregate match {
      case _: HashAggregateExec | _: ObjectHashAggregateExec | _: SortAggregateExec => true
      case _ => false
    })

  private def needsGroupsTogether(aggregate: BaseAggregateExec): Boolean =
    aggregate.requiredChildDistribution.head.isInstanceOf[ClusteredDistribution] &&
      aggregate.requiredChildDistributionExpressions.exists(_.size == aggregate.groupingExpressions.size)

  private def readsPartialResults(aggregate: BaseAggregateExec): Boolean = aggregate.child match {
    case partial: BaseAggregateExec => partial.requiredChildDistributionExpressions.isEmpty
    case SortExec(_, false, partial: BaseAggregateExec, _) => partial.requiredChildDistributionExpressions.isEmpty
    case _ => false
  }

  /** From 4.3 on, Spark makes one step of the two halves where no shuffle lies between them. */
  private def inHalves(whole: BaseAggregateExec): Option[BaseAggregateExec] = {
    def withSorts(step: SparkPlan): SparkPlan =
      if (step.eq(whole.child)) step
      else step.withNewChildren(Seq(Parts.sorted(withSorts(step.children.head), step.requiredChildOrdering.head)))
    val isComplete = whole.aggregateExpressions.forall(_.mode == Complete)
    // A distinct function's input has no repeats by now, and its result has an id of its own.
    val calls = whole.aggregateExpressions.zip(whole.aggregateAttributes).map { case (call, result) =>
      call.copy(resultId = result.exprId)
    }
    def halves =
      AggUtils.planAggregateWithoutDistinct(whole.groupingExpressions, calls, whole.resultExpressions, whole.child)
    if (isComplete) halves.map(withSorts).collectFirst { case merging: BaseAggregateExec => merging } else None
  }
}

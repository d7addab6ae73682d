package unskew.window

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.execution.window.WindowExec
import org.apache.spark.sql.execution.{SortExec, SparkPlan}

import unskew.Reason
import unskew.analyse.{Expressions, Need, Operators, Requirement, Role}
import unskew.exec.{ArrangeExec, ChildPartition}
import unskew.tasks.{Partitions, Pieces}

/** A window operator with the sort that it asks for, and when its keys may be cut. */
final class ShuffledWindow(val operator: WindowExec) {
  private val required = operator.requiredChildOrdering.head

  val input: SparkPlan = operator.child match {
    case SortExec(by, false, child, _) if by.size == required.size => child
    case child => child
  }

  def key: Seq[SortOrder] = required.take(operator.partitionSpec.size)
  def order: Seq[SortOrder] = operator.orderSpec

  /** What the input is sorted by beyond that. Later steps may rely on it. */
  def furtherOrder: Seq[SortOrder] = Partitions.orderOf(operator.child).drop(required.size)

  /** Whether its input comes in an earlier window's order. Spark's sort keeps that among rows that tie. */
  def inheritsTies: Boolean = (input :: stepsBelow(input)).takeWhile(!_.isInstanceOf[SortExec]).exists(isWindow)

  def description: String =
    if (key.isEmpty) "window without a key"
    else s"window by ${key.flatMap(_.references).map(_.name).distinct.mkString(", ")}"

  private lazy val recipes: Seq[(WindowExpression, Either[String, Recipe])] = {
    val calls = operator.windowExpression.flatMap(_.collect { case call: WindowExpression => call })
    calls.distinct.map(call => call -> Recipe.of(call))
  }

  lazy val recipeOf: Map[WindowExpression, Recipe] = recipes.collect { case (call, Right(it)) => call -> it }.toMap
  lazy val carries: Seq[Carry] = recipeOf.values.toList.flatMap(_.carries)

  /** Totals are carried from one pass to the next, so what they are made of must be the same when a task runs again. */
  def relied: Seq[Attribute] = input.output.filter(AttributeSet(operator.expressions ++ furtherOrder).contains)

  def needs: Seq[Requirement] = {
    val obstacle =
      if (operator.expressions.exists(_.exists(_.isInstanceOf[PlanExpression[_]]))) Some("it holds a subquery")
      else if (operator.expressions.exists(Expressions.hasUserCode)) Some("a UDF cannot be computed in ranges")
      else recipes.collectFirst { case (_, Left(why)) => why }
    obstacle.map(why => Need.WholeTasks.or(Reason.Unsupported(description, why))).toList
  }

  /** Spark's own operator over `tasks` partitions, each taken as sorted and as having its keys to itself. */
  def over(rows: SparkPlan, tasks: Int, functions: Seq[NamedExpression] = operator.windowExpression): SparkPlan = {
    val each = (0 until tasks).map(task => Seq(ChildPartition(0, task)))
    val taken = ArrangeExec(Seq(rows), each, operator.child.outputPartitioning, operator.child.outputOrdering)
    if (functions.isEmpty) taken else operator.copy(windowExpression = functions, child = taken)
  }

  /** The same, with its sort. */
  def sorting(rows: Pieces): SparkPlan =
    over(Partitions.sorted(rows.plan, Partitions.orderOf(operator.child)), rows.counts.sum)

  private def isWindow(step: SparkPlan): Boolean = step.isInstanceOf[WindowExec]

  /** As far as each works row by row or is a window. */
  private def stepsBelow(step: SparkPlan): List[SparkPlan] = Operators.of(step).role match {
    case Role.Streams(child) => child :: stepsBelow(child)
    case Role.Window(window) => window.operator.child :: stepsBelow(window.operator.child)
    case _ => Nil
  }
}

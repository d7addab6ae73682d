package unskew.analyse

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, ExprId, Expression, NamedExpression}

import unskew.Reason

/** How far a column's values may differ when Spark computes them again. Each is worse than the one before. */
sealed abstract class Variation(private val rank: Int) extends Ordered[Variation] {
  override def compare(other: Variation): Int = rank.compare(other.rank)
}

object Variation {

  /** Not at all, unless someone overwrites a file. */
  case object Fixed extends Variation(0)

  /** Only if a database or an RDD changes, or a key that Spark itself relies on. A checksum tells. */
  case object Live extends Variation(1)

  /** If a UDF is less deterministic than it claims to be. */
  case object UserCode extends Variation(2)

  /** With the order in which rows arrive, as `first` or a sum of doubles does. */
  case object ByOrder extends Variation(3)

  case object Random extends Variation(4)

  /**
   * In several rows at once, as `row_number` does among ties, so that rows of two attempts do not fit together. A shuffle
   * by a column of `partedBy` ends that, since Spark's own tasks may then read different attempts.
   */
  final case class Linked(partedBy: AttributeSet) extends Variation(5)

  def worst(all: Iterable[Variation]): Variation = all.foldLeft[Variation](Fixed) {
    case (Linked(one), Linked(other)) => Linked(one.intersect(other))
    case (one, other) => if (other > one) other else one
  }
}

/**
 * What an operator may give when Spark computes a task again. That happens when an executor is lost, by which time other
 * tasks have used the first attempt's rows.
 *
 * @param columns any that is missing is fixed
 * @param choosers the varying values that decide which rows there are, each with the operator that goes by it
 * @param rowsMove whether a row may come to another task
 * @param rowsMoveBetweenMaps the same of the map tasks, where this is a shuffle
 */
final case class OnRetry(
    columns: Map[ExprId, Variation] = Map.empty,
    choosers: Map[ExprId, String] = Map.empty,
    rowsMove: Boolean = false,
    rowsMoveBetweenMaps: Boolean = false
) {
  import Variation._

  def of(expression: Expression): Variation = {
    val own =
      if (!Expressions.isDeterministic(expression)) Random
      else if (Expressions.hasUserCode(expression)) UserCode
      else Fixed
    worst(own +: expression.references.toSeq.map(column => columns.getOrElse(column.exprId, Fixed)))
  }

  def ofAll(expressions: Iterable[Expression]): Variation = worst(expressions.toList.map(of))

  def hasSameRows: Boolean = choosers.isEmpty

  def isFixed(columns: Seq[Attribute]): Boolean = hasSameRows && ofAll(columns) == Fixed

  /** Of `all`, those that a checksum must cover: what is relied on, and what tells the rows apart. */
  def checkable(all: Seq[Attribute], relied: Seq[Expression]): Seq[Attribute] =
    all.filter(column => of(column) == Fixed || AttributeSet(relied).contains(column))

  /** Why a second read may not rely on these being what the first one saw. */
  def obstacleToRereading(relied: Seq[Expression]): Option[Reason] =
    choosers.values.headOption.map(Reason.OtherRows).orElse(relied.find(of(_) > Live).map(differs))

  /** Why one task's rows may not be taken from several attempts. */
  def obstacleToMixing(all: Seq[Attribute]): Option[Reason] =
    obstacleToRereading(all.filter(of(_).isInstanceOf[Linked]))

  def withColumns(changed: Seq[(Attribute, Variation)]): OnRetry =
    copy(columns = columns ++ changed.map { case (column, variation) => column.exprId -> variation })

  def atLeast(least: Variation, changed: Seq[Attribute]): OnRetry =
    withColumns(changed.map(column => column -> worst(Seq(least, of(column)))))

  def withOtherRows(step: String): OnRetry = copy(choosers = choosers + (NamedExpression.newExprId -> step))

  /** After a step that lets rows through, or makes them, by these expressions. */
  def choosingBy(step: String, expressions: Seq[Expression]): OnRetry =
    if (OnRetry().ofAll(expressions) > Live) withOtherRows(step)
    else copy(choosers = choosers ++ expressions.flatMap(_.references).filter(of(_) > Live).map(_.exprId -> step))

  def renamed(from: Seq[Attribute], to: Seq[Attribute]): OnRetry = {
    val ids = from.map(_.exprId).zip(to.map(_.exprId)).toMap
    val chosen = choosers.map { case (id, step) => ids.getOrElse(id, id) -> step }
    copy(columns = Map.empty, choosers = chosen).withColumns(to.zip(from.map(of)))
  }

  private def differs(expression: Expression): Reason =
    Reason.OtherValues(expression.references.toSeq.find(of(_) > Live).fold("a UDF")(_.name))
}

object OnRetry {
  def worst(all: Seq[OnRetry]): OnRetry = OnRetry(
    all.flatMap(_.columns).groupBy(_._1).map { case (id, each) => id -> Variation.worst(each.map(_._2)) },
    all.flatMap(_.choosers).toMap,
    all.exists(_.rowsMove)
  )
}

package unskew.window

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

import unskew.analyse.Expressions.hasEqualsThatDiffer

/**
 * What some rows come to, such that the totals of two runs of rows give the total of both. NULL is that of no rows.
 *
 * @param value the total of one row
 * @param needsOrder whether the rows must be taken in the window's order
 * @param limit any order gives the same total, and none overflows, while the values' magnitudes add up to less than this
 */
final class Total(
    val value: Expression,
    combine: (Expression, Expression) => Expression,
    val needsOrder: Boolean,
    val limit: Option[Double] = None
) extends Serializable {
  def merge(earlier: Expression, later: Expression): Expression =
    If(IsNull(earlier), later, If(IsNull(later), earlier, combine(earlier, later)))

  /** The same total of values that are totals themselves. */
  def of(totals: Expression): Total = new Total(totals, combine, needsOrder, limit)

  def magnitude: Total = Total.sum(Abs(Cast(value, DoubleType)))
}

object Total {
  def sum(value: Expression): Total = value.dataType match {
    case decimal: DecimalType =>
      val limit = 0.99 * math.pow(10, (decimal.precision - decimal.scale).toDouble)
      new Total(value, DecimalAddNoOverflowCheck(_, _, decimal), needsOrder = false, Some(limit))
    case IntegerType => new Total(value, Add(_, _), needsOrder = false, Some(0.99 * Int.MaxValue))
    case LongType => new Total(value, Add(_, _), needsOrder = false, Some(0.99 * Long.MaxValue))
    case _ => new Total(value, Add(_, _), needsOrder = false)
  }

  /** Spark averages integers as doubles, which hold every whole number up to 2 to the 53rd. */
  def sumOfWholeDoubles(value: Expression): Total =
    new Total(value, Add(_, _), needsOrder = false, Some(0.99 * (1L << 53)))

  def count(values: Seq[Expression]): Total =
    sum(values.foldRight[Expression](Literal(1L))((value, otherwise) => If(IsNull(value), Literal(0L), otherwise)))

  def min(value: Expression): Total = new Total(value, (a, b) => Least(Seq(a, b)), hasEqualsThatDiffer(value.dataType))
  def max(value: Expression): Total =
    new Total(value, (a, b) => Greatest(Seq(a, b)), hasEqualsThatDiffer(value.dataType))
  def first(value: Expression): Total = new Total(value, (earlier, _) => earlier, needsOrder = true)
  def last(value: Expression): Total = new Total(value, (_, later) => later, needsOrder = true)

  /** An array of the first `count` values. */
  def head(value: Expression, count: Int): Total = values(value)(Slice(_, Literal(1), Literal(count)))

  /** An array of the last `count` values. */
  def tail(value: Expression, count: Int): Total = values(value) { all =>
    Slice(all, Greatest(Seq(Subtract(sizeOf(all), Literal(count - 1)), Literal(1))), Literal(count))
  }

  /** A struct of how many groups of peers there are, and the `order` of the first and of the last. */
  def peerGroups(order: Seq[Expression]): Total = {
    def struct(fields: Expression*) =
      CreateNamedStruct(fields.zipWithIndex.flatMap { case (field, index) => Seq(Literal(s"_$index"), field) })
    def combine(earlier: Expression, later: Expression) = {
      val shared = If(EqualNullSafe(GetStructField(earlier, 2), GetStructField(later, 1)), Literal(1), Literal(0))
      val groups = Subtract(Add(GetStructField(earlier, 0), GetStructField(later, 0)), shared)
      struct(groups, GetStructField(earlier, 1), GetStructField(later, 2))
    }
    new Total(struct(Literal(1), struct(order: _*), struct(order: _*)), combine, needsOrder = true)
  }

  def sizeOf(array: Expression): Expression = Size(array, legacySizeOfNull = false)

  private def values(value: Expression)(keep: Expression => Expression): Total = {
    val alone = CreateArray(Seq(value))
    new Total(alone, (earlier, later) => keep(Concat(Seq(earlier, later))), needsOrder = true)
  }
}

/** Computes totals of rows that have the columns `input`. */
final class Fold(totals: Seq[Total], input: Seq[Attribute]) extends Serializable {
  val output: Seq[Attribute] = totals.map(total => AttributeReference("total", total.value.dataType)())

  @transient private lazy val finish = UnsafeProjection.create(output, output)
  @transient private lazy val step = MutableProjection.create(
    totals.zip(output).map { case (total, soFar) => total.merge(soFar, total.value) },
    output ++ input
  )

  def apply(rows: Iterator[InternalRow]): UnsafeRow = {
    val soFar = new SpecificInternalRow(output.map(_.dataType))
    val both = new JoinedRow
    step.target(soFar)
    rows.foreach(row => step(both(soFar, row)))
    finish(soFar).copy()
  }
}

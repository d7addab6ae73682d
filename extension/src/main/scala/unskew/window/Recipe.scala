package unskew.window

import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.types._

/** A total that a range is given: that of its key's ranges which lie at these places. */
final class Carry(val total: Total, val from: Set[Place]) {
  val column: Attribute = AttributeReference("carried", total.value.dataType)()
}

/** A window function over a whole key, as a `result` of functions over one range of it and of the others' totals. */
final case class Recipe(result: Expression, locals: Seq[Alias], carries: Seq[Carry]) {
  def map(change: Expression => Expression): Recipe = copy(result = change(result))

  def zip(other: Recipe)(combine: (Expression, Expression) => Expression): Recipe =
    Recipe(combine(result, other.result), locals ++ other.locals, carries ++ other.carries)
}

object Recipe {
  private val MaxOffset = 100

  /** Or why there is none. */
  def of(call: WindowExpression): Either[String, Recipe] = byFunction(call).filterOrElse(
    recipe => isOrdered(call) || (recipe.locals.isEmpty && !call.exists(picksARow)),
    "it has no ORDER BY, and may rely on the order in which its rows arrive"
  )

  private def isOrdered(call: WindowExpression): Boolean = call.windowSpec.orderSpec.exists(!_.child.foldable)

  private def picksARow(function: Expression): Boolean = function match {
    case _: First | _: Last | _: NthValue => true
    case _ => false
  }

  private def byFunction(call: WindowExpression): Either[String, Recipe] = call.windowFunction match {
    case _: RowNumber => Right(numbered(call, Place.Before, rows)(identity))
    case _: Rank => Right(numbered(call, Set(Place.Earlier), rows)(identity))
    case _: DenseRank =>
      val groups = Total.peerGroups(call.windowSpec.orderSpec.map(_.child))
      Right(numbered(call, Set(Place.Earlier), groups)(GetStructField(_, 0)))
    case function: FrameLessOffsetWindowFunction => shifted(call, function)
    // The optimizer's name for `first` in some frames.
    case NthValue(value, IntegerLiteral(1), true) => Frame.of(call.windowSpec).map(framed(call, _, Total.first(value)))
    case aggregate: AggregateExpression if !aggregate.isDistinct && aggregate.filter.isEmpty =>
      Frame.of(call.windowSpec).flatMap(aggregated(call, aggregate.aggregateFunction, _))
    case other => Left(s"${other.prettyName} cannot be computed in ranges")
  }

  private def rows: Total = Total.sum(Literal(1))

  private def local(call: WindowExpression): Recipe = {
    val column = Alias(call, "local")()
    Recipe(column.toAttribute, Seq(column), Nil)
  }

  private def carried(total: Total, from: Set[Place]): Recipe = {
    val carry = new Carry(total, from)
    Recipe(carry.column, Nil, Seq(carry))
  }

  private def numbered(call: WindowExpression, from: Set[Place], total: Total)(count: Expression => Expression) =
    local(call).zip(carried(total, from))((own, before) => Add(own, Coalesce(Seq(count(before), Literal(0)))))

  /** Near its range's edge, a row's value is one of those that the neighbouring ranges begin or end with. */
  private def shifted(call: WindowExpression, function: FrameLessOffsetWindowFunction): Either[String, Recipe] = {
    val offset = function.offset.eval().asInstanceOf[Int]
    val spec = call.windowSpec.copy(frameSpecification = SpecifiedWindowFrame(RowFrame, UnboundedPreceding, CurrentRow))
    val target = local(WindowExpression(RowNumber(), spec)).map(number => Add(number, Literal(offset - 1)))
    def lookUp(edge: Recipe, index: Recipe): Recipe = {
      val isThere = index.zip(edge.copy(carries = Nil)) { (at, values) =>
        And(GreaterThanOrEqual(at, Literal(0)), LessThan(at, Total.sizeOf(values)))
      }
      val found = GetArrayItem(edge.result, index.result, failOnError = false)
      isThere.zip(local(call))(If(_, found, _))
    }
    if (function.ignoreNulls) Left(s"${function.prettyName} with IGNORE NULLS cannot be computed in ranges")
    else if (math.abs(offset.toLong) > MaxOffset) Left(s"${function.prettyName} reaches over $MaxOffset rows")
    else if (offset == 0) Right(local(call))
    else if (offset < 0) {
      val before = carried(Total.tail(function.input, -offset), Place.Before)
      Right(lookUp(before, target.zip(before)((at, values) => Add(at, Total.sizeOf(values)))))
    } else {
      val after = carried(Total.head(function.input, offset), Place.After)
      val index = target.zip(carried(rows, Set(Place.Own)))(Subtract(_, _))
      Right(lookUp(after, index.zip(after)((at, _) => at)))
    }
  }

  private def framed(call: WindowExpression, frame: Frame, total: Total): Recipe =
    if (frame.isWhole) carried(total, Place.All)
    else carried(total, frame.before).zip(local(call))(total.merge).zip(carried(total, frame.after))(total.merge)

  private def aggregated(call: WindowExpression, function: AggregateFunction, frame: Frame): Either[String, Recipe] = {
    def over(total: Total, within: AggregateFunction = function): Recipe =
      framed(call.copy(windowFunction = within.toAggregateExpression()), frame, total)
    def sumOf(value: Expression, sumType: DataType): Either[String, Total] = (value.dataType, sumType) match {
      case (FloatType | DoubleType, _) if call.windowSpec.orderSpec.nonEmpty || !frame.isWhole =>
        Left(s"${function.prettyName} of floating-point numbers would be rounded differently in ranges")
      case (ByteType | ShortType | IntegerType | LongType, DoubleType) =>
        Right(Total.sumOfWholeDoubles(Cast(value, sumType)))
      case (_: NumericType, _) => Right(Total.sum(Cast(value, sumType)))
      case (other, _) => Left(s"${function.prettyName} of ${other.catalogString} cannot be computed in ranges")
    }
    function match {
      case count: Count => Right(over(Total.count(count.children)))
      case min: Min => Right(over(Total.min(min.child)))
      case max: Max => Right(over(Total.max(max.child)))
      case first: First if first.ignoreNulls => Right(over(Total.first(first.child)))
      case last: Last if last.ignoreNulls => Right(over(Total.last(last.child)))
      case sum: Sum => sumOf(sum.child, sum.dataType).map(over(_))
      case average: Average =>
        val (value, buffer) = (average.child, average.aggBufferAttributes)
        val summed = if (value.dataType.isInstanceOf[DecimalType]) value else Cast(value, DoubleType)
        sumOf(value, buffer.head.dataType).map { total =>
          over(total, new Sum(summed)).zip(over(Total.count(Seq(value)), Count(value))) { (sum, count) =>
            val known = AttributeMap(buffer.zip(Seq(sum, count)))
            average.evaluateExpression.transformUp { case column: Attribute => known.getOrElse(column, column) }
          }
        }
      case _: First | _: Last => Left(s"${function.prettyName} without IGNORE NULLS cannot be computed in ranges")
      case _ => Left(s"${function.prettyName} cannot be computed in ranges")
    }
  }
}

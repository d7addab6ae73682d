package unskew.window

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.IntegerType

/**
 * Where a row comes in its window, on three levels: the key, the order and, among peers, any further order that the
 * input has and then the number of the row's piece.
 */
final class Positions(key: Seq[SortOrder], order: Seq[SortOrder], further: Seq[SortOrder], input: Seq[Attribute])
    extends Serializable {
  private val piece = AttributeReference("piece", IntegerType, nullable = false)()
  private val sortedBy = key ++ order ++ further :+ SortOrder(piece, Ascending)

  @transient private lazy val orderings = {
    val bound = sortedBy.zipWithIndex.map { case (by, index) =>
      SortOrder(BoundReference(index, by.dataType, nullable = true), by.direction, by.nullOrdering, Nil)
    }
    Vector(0, key.size, key.size + order.size, bound.size).map(columns => RowOrdering.create(bound.take(columns), Nil))
  }

  /** Its result holds only until the next call. */
  def inPiece(number: Int): InternalRow => UnsafeRow = {
    val project = UnsafeProjection.create(sortedBy.map(_.child), input :+ piece)
    val both = new JoinedRow().withRight(InternalRow(number))
    row => project(both.withLeft(row))
  }

  def compare(a: UnsafeRow, b: UnsafeRow, levels: Int): Int = orderings(levels).compare(a, b)
}

/** The ranges of one task's rows, from a sample of their positions and the bytes that each of those stands for. */
final class Ranges private (positions: Positions, val all: Vector[SortRange], starts: Array[UnsafeRow])
    extends Serializable {

  /** The last one that starts before this position. */
  def indexOf(position: UnsafeRow): Int = {
    var (low, high) = (0, all.size - 1)
    while (low < high) {
      val middle = (low + high + 1) / 2
      val start = all(middle).start
      val side = positions.compare(position, starts(middle - 1), start.levels)
      if (side > 0 || (side == 0 && !start.isAfter)) low = middle else high = middle - 1
    }
    low
  }
}

object Ranges {
  def apply(positions: Positions, sample: Seq[(UnsafeRow, Double)], targetBytes: Double): Ranges = {
    val (rows, weights) =
      sample.toVector.sortWith((a, b) => positions.compare(a._1, b._1, RangeBounds.Levels) < 0).unzip
    val agreement = 0 +: rows.zip(rows.drop(1)).map { case (before, row) =>
      (1 to RangeBounds.Levels).count(positions.compare(before, row, _) == 0)
    }
    val all = new RangeBounds(weights, agreement, targetBytes).all
    new Ranges(positions, all, all.tail.map(range => rows(range.start.sample)).toArray)
  }
}

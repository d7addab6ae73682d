package unskew.join

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.SparkPlan

import unskew.analyse.OnRetry
import unskew.probe.{Kept, Reread, Store}
import unskew.tasks.{Partition, Partitions, Pieces}
import unskew.{Reason, Refusal}

/** What one piece of the join reads from each side. */
final case class Sides(left: Option[Partition], right: Option[Partition])

object Sides {
  def of(side: Side, own: Option[Partition], other: Option[Partition]): Sides =
    side.of(Sides(own, other), Sides(other, own))

  /** Every piece of one side with every piece of the other. */
  def grid(left: Seq[Partition], right: Seq[Partition]): Seq[Sides] = for (a <- left; b <- right)
    yield Sides(Some(a), Some(b))
}

/**
 * A join with the pieces of its inputs, of which at least one is cut.
 *
 * @param onRetry of a side's tasks that are cut, or that are not
 */
final class CutJoin(val join: ShuffledJoin, val left: Pieces, val right: Pieces, onRetry: (Side, Boolean) => OnRetry) {
  val tasks: Range = left.tasks

  def pieces(side: Side): Pieces = side.of(left, right)

  def result: Pieces =
    if (join.onlyTests) CutSemiJoin(this)
    else if (!join.isInner) CutOuterJoin(this)
    else {
      def partitionsOf(side: Side) = shared(side, tasks.filter(pieces(side.other).isCut)).withDefault(pieces(side).of)
      val (lefts, rights) = (partitionsOf(Side.Left), partitionsOf(Side.Right))
      joined(tasks.map(task => Sides.grid(lefts(task), rights(task))))
    }

  def uncut(task: Int): Seq[Sides] = Sides.grid(left.of(task), right.of(task))

  /** Spark's own join, of its original type, on the sides of each piece of each original task. */
  def joined(sides: IndexedSeq[Seq[Sides]]): Pieces = {
    val all = sides.flatten
    val plan =
      join.of(
        Partitions.arrange(left.plan, all.map(_.left.toSeq)),
        Partitions.arrange(right.plan, all.map(_.right.toSeq))
      )
    new Pieces(plan, sides.map(_.size))
  }

  /** The pieces of these tasks, for several tasks to join with. All of those must see the same rows. */
  def shared(side: Side, of: Seq[Int]): Map[Int, IndexedSeq[Partition]] =
    byTask(side, of)(steady(side, of, join.input(side).output, identity))

  /** The same, for a pass that only finds their matches, and one that joins them. */
  def matchable(side: Side, of: Seq[Int]): Map[Int, IndexedSeq[Partition]] =
    byTask(side, of)(steady(side, of, join.deciding(side), identity))

  /** For each of these tasks, which are cut, one partition with all of the side's rows that can match. */
  def gathered(side: Side, of: Seq[Int], isShared: Boolean): Map[Int, Partition] = {
    def gather(rows: SparkPlan) =
      Store(new Matching(join).candidates(side, rows)).read(Store.ranges(of.map(pieces(side).counts)))
    def all = if (isShared) steady(side, of, join.input(side).output, gather) else gather(rowsOf(side, of))
    if (of.isEmpty) Map.empty else of.zip(Partitions.of(all, of.size)).toMap
  }

  /**
   * What `derive` makes of some tasks' pieces, with the same `columns` for each reader. A whole row that may differ on a
   * retry is kept on the driver if it fits there, since a check could only fail the query.
   */
  private def steady(side: Side, of: Seq[Int], columns: Seq[Attribute], derive: SparkPlan => SparkPlan): SparkPlan = {
    val rows = rowsOf(side, of)
    val known = OnRetry.worst(of.map(pieces(side).isCut).distinct.map(onRetry(side, _)))
    val mayCheck = known.obstacleToRereading(columns).isEmpty
    def checked = derive(Reread.checked(rows, columns))
    if (known.isFixed(columns) || (mayCheck && columns.size < rows.output.size)) checked
    else Kept(derive(rows)).getOrElse(if (mayCheck) checked else throw new Refusal(Reason.TooLargeToKeep))
  }

  private def rowsOf(side: Side, of: Seq[Int]): SparkPlan = Partitions.inAnyOrder(of.flatMap(pieces(side).of))

  private def byTask(side: Side, of: Seq[Int])(rows: => SparkPlan): Map[Int, IndexedSeq[Partition]] =
    if (of.isEmpty) Map.empty
    else {
      val ranges = Store.ranges(of.map(pieces(side).counts))
      val partitions = Partitions.of(rows, ranges.last.end)
      of.zip(ranges.map(_.map(partitions))).toMap
    }
}

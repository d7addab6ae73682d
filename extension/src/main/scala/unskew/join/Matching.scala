package unskew.join

import org.apache.spark.sql.catalyst.expressions.{Alias, And, AttributeSet, Expression, IsNotNull}
import org.apache.spark.sql.catalyst.plans.{JoinType, LeftSemi}
import org.apache.spark.sql.execution.joins.SortMergeJoinExec
import org.apache.spark.sql.execution.{FilterExec, SparkPlan}

import unskew.exec.{DropRepeatsExec, RowBytes}
import unskew.tasks.{Partition, Partitions}

/** The steps that tell which of a side's rows have a match. Spark's own sort-merge join decides each, and can spill. */
final class Matching(join: ShuffledJoin) {

  /** For each pair, the rows of `side`'s partition that match one in the other side's. */
  def matched(side: Side, pairs: Seq[(Partition, Partition)]): SparkPlan = {
    val rows = Partitions.inAnyOrder(pairs.map(_._1))
    val others = deciding(side.other, Partitions.inAnyOrder(pairs.map(_._2)))
    mergeJoin(LeftSemi, rows, join.keys(side), others, join.keys(side.other), join.condition)
  }

  /** Only the columns that decide a match, and few repeats. */
  def deciding(side: Side, rows: SparkPlan): SparkPlan =
    DropRepeatsExec(rows.output.filter(AttributeSet(join.deciding(side)).contains), rows)

  /** Tests each task's `rows` for being among its `matched` ones, which are of the same side. */
  def lookUp(test: JoinType, side: Side, rows: SparkPlan, matched: SparkPlan): SparkPlan = {
    val identity = if (join.condition.isEmpty) join.keys(side) else Seq(RowBytes(join.deciding(side)))
    val found = DropRepeatsExec(identity.map(Alias(_, "matched")()), matched)
    mergeJoin(test, rows, identity, found, found.output, None)
  }

  /** Those that can match. A hot NULL matches nothing, and a join that only tests needs each key just once. */
  def candidates(side: Side, rows: SparkPlan): SparkPlan = {
    val keyed = FilterExec(join.keys(side).map(key => IsNotNull(key): Expression).reduce(And), rows)
    if (join.onlyTests) DropRepeatsExec(keyed.output, keyed) else keyed
  }

  private def mergeJoin(
      joinType: JoinType,
      left: SparkPlan,
      leftKeys: Seq[Expression],
      right: SparkPlan,
      rightKeys: Seq[Expression],
      condition: Option[Expression]
  ): SparkPlan = {
    val (sortedLeft, sortedRight) = (Partitions.sortedBy(left, leftKeys), Partitions.sortedBy(right, rightKeys))
    SortMergeJoinExec(leftKeys, rightKeys, joinType, condition, sortedLeft, sortedRight, isSkewJoin = true)
  }
}

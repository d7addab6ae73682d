package unskew.tasks

import org.apache.spark.sql.execution.SparkPlan

/**
 * An operator whose original tasks may have been cut. With `counts` of 1, 3 and 1, it has five partitions, of which the
 * middle three together have the rows of the original second task.
 */
final class Pieces(val plan: SparkPlan, val counts: IndexedSeq[Int]) {
  private val starts = counts.scanLeft(0)(_ + _)

  def tasks: Range = counts.indices
  def isCut: Boolean = counts.exists(_ > 1)
  def isCut(task: Int): Boolean = counts(task) > 1
  def of(task: Int): IndexedSeq[Partition] = (starts(task) until starts(task + 1)).map(new Partition(plan, _))

  /** The same pieces after a step that works row by row. */
  def through(step: SparkPlan): Pieces = new Pieces(step, counts)
}

object Pieces {
  def whole(plan: SparkPlan, tasks: Int): Pieces = new Pieces(plan, Vector.fill(tasks)(1))

  /** With the columns and the order of `model`, from the pieces of each task. */
  def arranged(model: SparkPlan, pieces: IndexedSeq[Seq[Partition]]): Pieces =
    new Pieces(Partitions.arrange(model, pieces.flatten.map(Seq(_))), pieces.map(_.size))
}

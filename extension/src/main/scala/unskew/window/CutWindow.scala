package unskew.window

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.{ProjectExec, SparkPlan}

import unskew.analyse.{OnRetry, Variation}
import unskew.exec.{PassExec, RowBytes}
import unskew.probe.{OwnJob, Reread, Store}
import unskew.tasks.{Partition, Partitions, Pieces}
import unskew.{Reason, Refusal}

/**
 * A window whose input has been cut. The pieces are sampled, and shuffled again into ranges of key and order. Spark's
 * own operator runs on each range, and where a key has several, the other ranges' totals are put in:
 * {{{
 * ranges     within the range    carried    running sum
 * 1 2 3      1 3 6               nothing    1 3 6
 * 4 5        4 9                 6          10 15
 * }}}
 *
 * @param onRetry of its input
 * @param settlesTies whether a later step relies on its results being the same each time
 */
final class CutWindow(
    window: ShuffledWindow,
    input: Pieces,
    onRetry: OnRetry,
    rangeBytes: Double,
    settlesTies: Boolean
) {
  private val cutTasks = input.tasks.filter(input.isCut)
  private val piecesOfTask = Store.ranges(cutTasks.map(input.counts))

  /** That step may rely on any column that can be checked. */
  private val checked: Seq[Attribute] =
    if (settlesTies) window.input.output.filter(onRetry.of(_) <= Variation.Live)
    else onRetry.checkable(window.input.output, window.relied)

  /** A range is read once for its totals and once for its rows. Where ties matter, both must see them in one order. */
  private val tie: Option[Alias] =
    if (window.inheritsTies) Some(Alias(MonotonicallyIncreasingID(), "tie")())
    else if (settlesTies || window.carries.exists(_.total.needsOrder))
      Some(Alias(new XxHash64(Seq(RowBytes(checked))), "tie")())
    else None

  private val columns = input.plan.output ++ tie.map(_.toAttribute)
  private val positions = new Positions(window.key, window.order, window.furtherOrder, columns)
  private val sums = window.carries.map(_.total).filter(_.limit.isDefined)

  private val pieces: RDD[InternalRow] = {
    val hot = Partitions.arrange(input.plan, cutTasks.flatMap(input.of).map(Seq(_)))
    def withTie(rows: SparkPlan) = if (tie.isEmpty) rows else ProjectExec(rows.output ++ tie, rows)
    OwnJob.rowsOf(
      if (window.inheritsTies) Reread.checked(withTie(hot), checked :+ columns.last)
      else withTie(Reread.checked(hot, checked))
    )
  }

  def result: Pieces = {
    val all = Survey.of(pieces, columns, positions, sums)
    val surveys = piecesOfTask.map(_.map(all))
    val target = math.max(rangeBytes, all.map(_.bytes).sum.toDouble / CutWindow.MaxRanges)
    val ranges = surveys.map(own => Ranges(positions, own.flatMap(_.weighted), target))
    if (surveys.exists(mayOverflow)) throw new Refusal(Reason.MayOverflow)
    if (Reread.isCheap(input.plan) && ranges.forall(isOneLump)) throw new Refusal(Reason.RowsAreAlike)
    inRanges(ranges)
  }

  private def mayOverflow(surveys: Seq[Survey]): Boolean =
    sums.indices.exists(index => !sums(index).limit.forall(surveys.map(_.magnitudes(index)).sum < _))

  private def isOneLump(ranges: Ranges): Boolean = {
    val weights = ranges.all.map(_.weight)
    weights.max > 0.9 * weights.sum
  }

  private def inRanges(ranges: IndexedSeq[Ranges]): Pieces = {
    val numbers = Store.ranges(ranges.map(_.all.size))
    val all = ranges.flatMap(_.all)
    val rows = shuffled(ranges, numbers)
    val ties = window.furtherOrder ++ tie.map(column => SortOrder(column.toAttribute, Ascending))

    val untouched = window.sorting(input)
    val wholeKeys = window.over(withoutTie(Partitions.sorted(rows, window.key ++ window.order ++ ties)), all.size)
    lazy val cutKeys = {
      val around = ranges.zip(numbers).flatMap { case (own, number) =>
        number.indices.map(RangeBounds.around(own.all, _).map { case (other, place) => number(other) -> place })
      }
      new CutKeys(window, rows, withoutTie(Partitions.sorted(rows, window.order ++ ties)), around).plan
    }
    def partition(range: Int) = new Partition(if (all(range).isInCutKey) cutKeys else wholeKeys, range)

    val numbersOf = cutTasks.zip(numbers).toMap
    val tasks = input.tasks.map(task => numbersOf.get(task).fold(input.through(untouched).of(task))(_.map(partition)))
    if (tasks.exists(_.size > 1)) Pieces.arranged(untouched, tasks)
    else Pieces.whole(Partitions.arrange(untouched, tasks, Some(window.operator.outputPartitioning)), tasks.size)
  }

  private def withoutTie(rows: SparkPlan): SparkPlan = if (tie.isEmpty) rows else ProjectExec(rows.output.init, rows)

  private def shuffled(ranges: IndexedSeq[Ranges], numbers: IndexedSeq[Range]): SparkPlan = {
    val routes = piecesOfTask.indices.flatMap(task => piecesOfTask(task).map(_ => ranges(task) -> numbers(task).start))
    val known = positions
    val store = Store.routed("shuffling a window into ranges", pieces, columns, numbers.last.end) { piece =>
      val ((own, first), positionOf) = (routes(piece), known.inPiece(piece))
      row => first + own.indexOf(positionOf(row))
    }
    store.read(Seq(0 until piecesOfTask.last.end), PassExec.Ranges)
  }
}

object CutWindow {
  private val MaxRanges = 500
}

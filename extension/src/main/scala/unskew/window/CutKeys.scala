package unskew.window

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.SparkPlan

import unskew.exec.CarryExec
import unskew.probe.OwnJob
import unskew.tasks.{Partition, Partitions}

/**
 * A window over ranges that each hold some of one key's rows. One job takes their totals.
 *
 * @param sorted the same `ranges`, each in the window's order
 * @param around for each range, those of its key. There are none if it holds whole keys
 */
private[window] final class CutKeys(
    window: ShuffledWindow,
    ranges: SparkPlan,
    sorted: SparkPlan,
    around: IndexedSeq[Seq[(Int, Place)]]
) {
  private val carries = window.carries
  private val totalled = if (carries.exists(_.total.needsOrder)) sorted else ranges
  private val fold = new Fold(carries.map(_.total), totalled.output)

  def plan: SparkPlan = {
    val locals = window.recipeOf.values.toList.flatMap(_.locals)
    val rows = window.over(sorted, around.size, locals)
    val columns = window.input.output ++ window.operator.windowExpression.map(resultOf)
    CarryExec(columns, carries.map(_.column), carried, window.operator.outputOrdering, rows)
  }

  private def resultOf(column: NamedExpression): NamedExpression = column
    .transformUp { case call: WindowExpression =>
      val result = window.recipeOf(call).result
      if (call.nullable) result else KnownNotNull(result)
    }
    .asInstanceOf[NamedExpression]

  private def carried: Map[Int, UnsafeRow] = {
    val totals = totalsOfRanges
    val folds =
      carries.zip(fold.output).map { case (carry, total) => new Fold(Seq(carry.total.of(total)), fold.output) }
    val pack = UnsafeProjection.create(carries.map(_.column.dataType).toArray)
    totals.map { case (range, _) =>
      val values = carries.zip(folds).map { case (carry, merge) =>
        val others = around(range).iterator.collect { case (other, place) if carry.from(place) => totals(other) }
        merge(others).get(0, carry.column.dataType)
      }
      range -> pack(InternalRow.fromSeq(values)).copy()
    }
  }

  private def totalsOfRanges: Map[Int, UnsafeRow] = {
    val (wanted, total) = (around.indices.filter(around(_).nonEmpty), fold)
    val rows = Partitions.arrange(totalled, wanted.map(range => Seq(new Partition(totalled, range))))
    wanted.zip(OwnJob.collect("totalling a window's ranges", OwnJob.rowsOf(rows))((_, range) => total(range))).toMap
  }
}

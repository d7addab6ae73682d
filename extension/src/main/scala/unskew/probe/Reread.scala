package unskew.probe

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}

import unskew.exec.{ArrangeExec, CheckExec, PassExec, SieveExec}

/**
 * Makes a plan's partitions fit for several tasks to read. Between two reads Spark may compute them again, so they are either
 * checked against the first read, or kept on the driver.
 */
object Reread {

  /** A task fails if it gets other values of `columns` than an earlier one did. It must read its rows to the end. */
  def checked(rows: SparkPlan, columns: Seq[Attribute]): SparkPlan =
    checking(if (isCheap(rows)) hidden(rows) else Store(rows).each, columns)

  /** The same, where the rows are read by one task, which may run twice. */
  def checking(rows: SparkPlan, columns: Seq[Attribute], firstAlike: Map[Int, Int] = Map.empty): SparkPlan =
    CheckExec(columns, Ledger.open(rows.session.sparkContext), firstAlike, rows)

  /** The same rows without their plan. Were that shown wherever they are read, each join in a row would multiply it. */
  def hidden(rows: SparkPlan): SparkPlan = PassExec(PassExec.Again, rows.output, OwnJob.rowsOf(rows))

  /** Whether they come straight from a shuffle. */
  def isCheap(rows: SparkPlan): Boolean = !rows.exists {
    case _: ShuffleQueryStageExec | _: AQEShuffleReadExec | _: PassExec => false
    case _: ArrangeExec | _: SieveExec | _: CheckExec => false
    case _ => true
  }
}

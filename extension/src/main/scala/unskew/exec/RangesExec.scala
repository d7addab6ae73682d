package unskew.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.LeafExecNode

/** Reads a window's ranges. It hides the plan that made them, which each further window would triple. */
final case class RangesExec(output: Seq[Attribute], @transient ranges: RDD[InternalRow]) extends LeafExecNode {
  override def nodeName: String = "UnskewRanges"
  override protected def stringArgs: Iterator[Any] = Iterator(output)

  override protected def doExecute(): RDD[InternalRow] = ranges
}

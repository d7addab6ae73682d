package unskew.exec

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec
import org.apache.spark.sql.execution.{PartialReducerPartitionSpec, SparkPlan, UnaryExecNode}

import unskew.OwnJob

/** Reads the output of chosen map tasks from a shuffle that the extension added. The scheduler writes it first. */
final case class ReadStoredExec(child: SparkPlan, specs: Seq[PartialReducerPartitionSpec]) extends UnaryExecNode {
  override def nodeName: String = "UnskewReadStored"
  override def output: Seq[Attribute] = child.output
  override protected def stringArgs: Iterator[Any] = Iterator(s"${specs.size} tasks")

  override protected def doExecute(): RDD[InternalRow] = OwnJob(sparkContext, "a first pass over hot rows") {
    child.asInstanceOf[ShuffleQueryStageExec].shuffle.getShuffleRDD(specs.toArray).asInstanceOf[RDD[InternalRow]]
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)
}

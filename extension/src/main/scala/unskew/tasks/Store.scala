package unskew.tasks

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, SinglePartition}
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.execution.{ApplyColumnarRulesAndInsertTransitions, CollapseCodegenStages}
import org.apache.spark.sql.execution.{PartialReducerPartitionSpec, SparkPlan}

import unskew.exec.ReadStoredExec

/** Computes a plan's tasks once, in a stage of their own, and keeps each one's rows in a shuffle for others to read. */
final class Store(plan: SparkPlan, partitioning: Partitioning = SinglePartition) {

  // A query stage is a leaf, so Spark's later rules do not copy it, and all of its readers share one shuffle.
  private val stage = {
    val exchange = ShuffleExchangeExec(partitioning, plan)
    ShuffleQueryStageExec(exchange.id, Store.finished(exchange), exchange.canonicalized)
  }

  /** A plan with one partition for each range of the stored tasks and, within it, for each partition of the shuffle. */
  def read(ranges: Seq[Range]): SparkPlan = ReadStoredExec(
    stage,
    for (tasks <- ranges.toVector; partition <- 0 until partitioning.numPartitions)
      yield PartialReducerPartitionSpec(partition, tasks.head, tasks.last + 1, dataSize = 0)
  )

  def parts(ranges: Seq[Range]): IndexedSeq[Part] = Parts.of(read(ranges), ranges.size * partitioning.numPartitions)
}

object Store {

  /** Consecutive ranges of these lengths. */
  def ranges(lengths: Seq[Int]): IndexedSeq[Range] =
    lengths.scanLeft(0 until 0)((before, length) => before.end until before.end + length).tail.toVector

  def singly(count: Int): IndexedSeq[Range] = ranges(Seq.fill(count)(1))

  /** A plan's rows, for a job that runs before the stage does. */
  def run(plan: SparkPlan): RDD[InternalRow] = finished(plan).execute()

  /** Applies the rules that Spark would apply after the extension's. */
  private def finished(plan: SparkPlan): SparkPlan =
    CollapseCodegenStages()(ApplyColumnarRulesAndInsertTransitions(Nil, outputsColumnar = false)(plan))
}

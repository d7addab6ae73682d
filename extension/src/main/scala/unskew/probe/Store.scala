package unskew.probe

import java.util.concurrent.ConcurrentHashMap

import org.apache.spark.rdd.{RDD, ShuffledRDD}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, UnsafeProjection}
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter
import org.apache.spark.{HashPartitioner, ShuffleDependency, SparkContext, UnskewScheduler}

import unskew.RunningQuery
import unskew.exec.PassExec
import unskew.tasks.{Partition, Partitions}

/** A plan's tasks, computed once in a stage of their own. Each one's rows are kept in a shuffle for others to read. */
final class Store private (shuffle: ShuffleDependency[Int, InternalRow, InternalRow], columns: Seq[Attribute]) {
  private val partitions = shuffle.partitioner.numPartitions

  /** A plan with one partition for each range of the stored tasks and, within it, for each partition of the shuffle. */
  def read(ranges: Seq[Range], name: String = PassExec.Stored): SparkPlan = {
    val specs =
      for (tasks <- ranges; partition <- 0 until partitions)
        yield PartialReducerPartitionSpec(partition, tasks.head, tasks.last + 1, dataSize = 0)
    val metrics = SQLShuffleReadMetricsReporter.createShuffleReadMetrics(shuffle.rdd.context)
    PassExec(name, columns, new ShuffledRowRDD(shuffle, metrics, specs.toArray[ShufflePartitionSpec]))
  }

  def partitions(ranges: Seq[Range]): IndexedSeq[Partition] = Partitions.of(read(ranges), ranges.size * partitions)

  /** The stored tasks as they were. */
  def each: SparkPlan = read(Store.ranges(Seq.fill(shuffle.rdd.getNumPartitions)(1)))
}

object Store {
  private val FirstPass = "a first pass over hot rows"

  def apply(plan: SparkPlan): Store = routed(FirstPass, OwnJob.rowsOf(plan), plan.output, 1)(_ => _ => 0)

  def by(key: HashPartitioning, plan: SparkPlan): Store = {
    val columns = plan.output
    routed(FirstPass, OwnJob.rowsOf(plan), columns, key.numPartitions) { _ =>
      val partitionOf = UnsafeProjection.create(Seq(key.partitionIdExpression), columns)
      row => partitionOf(row).getInt(0)
    }
  }

  /**
   * It is no `Exchange`, since from Spark 4.2 that aborts the job if a retry gives other bytes, as a partial sum of doubles
   * does. What its readers rely on is checked by `Reread`.
   *
   * @param route from a task's number and a row to its partition
   */
  def routed(purpose: String, rows: RDD[InternalRow], columns: Seq[Attribute], partitions: Int)(
      route: Int => InternalRow => Int
  ): Store = OwnJob.run(rows.context, purpose) {
    val keyed = OwnJob.discreetly(rows.mapPartitionsWithIndex { (task, own) =>
      val partitionOf = route(task)
      own.map(row => (partitionOf(row), row.copy()))
    })
    val shuffled = new ShuffledRDD[Int, InternalRow, InternalRow](keyed, new HashPartitioner(partitions))
      .setSerializer(new UnsafeRowSerializer(columns.size))
    val shuffle = shuffled.dependencies.head.asInstanceOf[ShuffleDependency[Int, InternalRow, InternalRow]]
    cleanUpWithQuery(rows.context, shuffle.shuffleId)
    UnskewScheduler.write(shuffle)
    new Store(shuffle, columns)
  }

  /** Consecutive ranges of these lengths. */
  def ranges(lengths: Seq[Int]): IndexedSeq[Range] =
    lengths.scanLeft(0 until 0)((before, length) => before.end until before.end + length).tail.toVector

  /** From 4.0, Spark can remove the files of the shuffles that AQE lists, when their query ends. */
  private def cleanUpWithQuery(context: SparkContext, shuffleId: Int): Unit = for {
    query <- RunningQuery.plan(context)
    adaptive <- query.collect { case adaptive: AdaptiveSparkPlanExec => adaptive.context }
    list <- adaptive.getClass.getMethods.find(_.getName == "shuffleIds")
  } list.invoke(adaptive).asInstanceOf[ConcurrentHashMap[Int, Boolean]].put(shuffleId, true)
}

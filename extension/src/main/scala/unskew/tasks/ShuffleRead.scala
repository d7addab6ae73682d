package unskew.tasks

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Expression, UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter
import org.apache.spark.{SparkContext, UnskewScheduler}

import unskew.choose.Layout

/** A shuffle that has been written, as a stage reads it. */
final class ShuffleRead(val stage: ShuffleQueryStageExec, val exchange: ShuffleExchangeExec, val layout: Layout) {
  def isOnePartition: Boolean = layout.partitionBytes.size == 1

  def context: SparkContext = exchange.shuffleDependency.rdd.context

  def rowsPerByte: Double = stage.getRuntimeStatistics.rowCount.fold(0.0)(_.toDouble / math.max(1, layout.bytes))

  /** One task for each of `blocks`. It has metrics of its own, so that the query's are not counted twice. */
  def keysOf(keys: Seq[Expression], blocks: Seq[ShufflePartitionSpec]): RDD[UnsafeRow] = {
    val metrics = SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context)
    val columns = stage.output
    new ShuffledRowRDD(exchange.shuffleDependency, metrics, blocks.toArray).mapPartitions { rows =>
      val project = UnsafeProjection.create(keys, columns)
      rows.map(row => project(row))
    }
  }
}

object ShuffleRead {

  /** Not a read of map tasks' local output, which AQE makes for a broadcast join, nor of a shuffle with no input. */
  def unapply(plan: SparkPlan): Option[ShuffleRead] = plan match {
    case stage: ShuffleQueryStageExec => of(stage, None)
    case reader @ AQEShuffleReadExec(stage: ShuffleQueryStageExec, specs) if !reader.isLocalRead =>
      of(stage, Some(specs))
    case _ => None
  }

  private def of(stage: ShuffleQueryStageExec, specs: Option[Seq[ShufflePartitionSpec]]): Option[ShuffleRead] =
    stage.shuffle match {
      case exchange: ShuffleExchangeExec if stage.isMaterialized =>
        stage.mapStats.map { statistics =>
          val bytes = statistics.bytesByPartitionId.toVector
          def eachAlone =
            bytes.indices.map(partition => CoalescedPartitionSpec(partition, partition + 1, bytes(partition)))
          def blocks(partition: Int) = UnskewScheduler.blockBytes(exchange.shuffleDependency, partition)
          new ShuffleRead(stage, exchange, new Layout(bytes, blocks, specs.getOrElse(eachAlone).toVector))
        }
      case _ => None
    }
}

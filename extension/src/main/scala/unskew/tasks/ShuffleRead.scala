package unskew.tasks

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Expression, UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, ShufflePartitionsUtil, ShuffleQueryStageExec}
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter

import unskew.SizeLimits
import unskew.exec.{Share, SieveExec}

/** What one task reads: some blocks of a shuffle, and of their rows a share. */
final case class Slice(specs: Seq[ShufflePartitionSpec], share: Share = Share.All)

/** Some map tasks' blocks of one partition. */
final case class BlockRange(spec: ShufflePartitionSpec, bytes: Long)

/** A shuffle that has been written, and what each task reads of it after AQE has coalesced and split. */
final class ShuffleRead(
    val stage: ShuffleQueryStageExec,
    val exchange: ShuffleExchangeExec,
    val partitionBytes: IndexedSeq[Long],
    val specs: IndexedSeq[ShufflePartitionSpec]
) {
  private lazy val stableColumns: Seq[Attribute] =
    stage.output.filterNot(Stability.Known.unstableColumns(stage).contains)

  /** Whether a hash can share out one key's rows. */
  def tellsRowsApart(key: AttributeSet): Boolean = !stableColumns.forall(key.contains)

  def context: SparkContext = exchange.shuffleDependency.rdd.context

  def isOnePartition: Boolean = stage.outputPartitioning == SinglePartition

  /** The largest first. */
  def skewedPartitions(limits: SizeLimits): Seq[Int] = {
    val threshold = sizesUnder(limits).threshold
    partitionBytes.indices.filter(partitionBytes(_) > threshold).sortBy(-partitionBytes(_))
  }

  def isSplit(partition: Int): Boolean = specs.exists {
    case piece: PartialReducerPartitionSpec => piece.reducerIndex == partition
    case _ => false
  }

  /** A partition in ranges of about this size, as far as its map tasks part it. */
  def rangesOf(partition: Int, targetBytes: Long): Seq[BlockRange] =
    ShufflePartitionsUtil.createSkewPartitionSpecs(exchange.shuffleDependency.shuffleId, partition, targetBytes) match {
      case Some(pieces) => pieces.map(piece => BlockRange(piece, piece.dataSize))
      case None => Seq(BlockRange(whole(partition to partition), partitionBytes(partition)))
    }

  def bytes: Long = partitionBytes.sum

  def bytesOf(task: Int): Long = specs(task) match {
    case piece: PartialReducerPartitionSpec => piece.dataSize
    case _ => partitionsOf(task).map(partitionBytes).sum
  }

  def rowsPerByte: Double = stage.getRuntimeStatistics.rowCount.fold(0.0)(_.toDouble / math.max(1, bytes))

  /** The slices of each task: several where it reads a skewed partition. */
  def slicesBySize(limits: SizeLimits, cores: Int, sharing: Boolean): IndexedSeq[Seq[Slice]] = {
    val (sizes, isSkewed) = (sizesUnder(limits), skewedPartitions(limits).toSet)
    def shared(spec: ShufflePartitionSpec, specBytes: Long, partition: Int): Seq[Slice] =
      inShares(spec, if (sharing) sizes.sharesOf(specBytes, partitionBytes(partition), cores) else 1)
    def cut(partition: Int): Seq[Slice] =
      rangesOf(partition, sizes.target).flatMap(range => shared(range.spec, range.bytes, partition))

    specs.indices.map { task =>
      val (skewed, others) = partitionsOf(task).partition(isSkewed)
      specs(task) match {
        case piece: PartialReducerPartitionSpec => shared(piece, piece.dataSize, piece.reducerIndex)
        case spec if skewed.isEmpty => Seq(Slice(Seq(spec)))
        case _ =>
          // AQE packs a few small neighbours with a large partition.
          val neighbours = others.filter(partitionBytes(_) > 0).map(partition => whole(partition to partition))
          val slices = skewed.flatMap(cut)
          if (slices.size == 1) Seq(Slice(Seq(specs(task))))
          else slices ++ Seq(Slice(neighbours)).filter(_.specs.nonEmpty)
      }
    }
  }

  /** Cuts a task whatever its size. Without `sharing`, only its map tasks part it. */
  def slicesOf(task: Int, count: Int, sharing: Boolean): Seq[Slice] = specs(task) match {
    case spec if sharing => inShares(spec, count)
    case _: CoalescedPartitionSpec =>
      val maps = exchange.numMappers
      (0 until maps).grouped((maps + count - 1) / count).toList.map { range =>
        val share = range.size.toDouble / maps
        Slice(partitionsOf(task).map { partition =>
          PartialReducerPartitionSpec(partition, range.head, range.last + 1, (partitionBytes(partition) * share).toLong)
        })
      }
    case spec => Seq(Slice(Seq(spec)))
  }

  /** One task for each of `blocks`. It has metrics of its own, so that the query's are not counted twice. */
  def keysOf(keys: Seq[Expression], blocks: Seq[ShufflePartitionSpec]): RDD[UnsafeRow] = {
    val metrics = SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context)
    val columns = stage.output
    new ShuffledRowRDD(exchange.shuffleDependency, metrics, blocks.toArray).mapPartitions { rows =>
      val project = UnsafeProjection.create(keys, columns)
      rows.map(row => project(row))
    }
  }

  def pieces(slices: IndexedSeq[Seq[Slice]]): Pieces = {
    val all = slices.flatten
    val reader = AQEShuffleReadExec(stage, all.flatMap(_.specs))
    val read =
      if (all.forall(_.specs.size == 1)) reader
      else Parts.arrange(reader, Store.ranges(all.map(_.specs.size)).map(_.map(new Part(reader, _))))
    val plan = if (all.forall(_.share == Share.All)) read else SieveExec(stableColumns, all.map(_.share), read)
    new Pieces(plan, slices.map(_.size))
  }

  /** Without a key, all rows are in one partition, as if the others were empty. */
  private def sizesUnder(limits: SizeLimits): Sizes =
    new Sizes(if (isOnePartition) partitionBytes ++ Seq(0L, 0L) else partitionBytes, limits)

  private def inShares(spec: ShufflePartitionSpec, count: Int): Seq[Slice] =
    (0 until count).map(index => Slice(Seq(spec), Share(index, count)))

  private def whole(partitions: Range): ShufflePartitionSpec =
    CoalescedPartitionSpec(partitions.head, partitions.last + 1, partitions.map(partitionBytes).sum)

  private def partitionsOf(task: Int): Range = specs(task) match {
    case packed: CoalescedPartitionSpec => packed.startReducerIndex until packed.endReducerIndex
    case _ => 0 until 0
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
          new ShuffleRead(stage, exchange, bytes, specs.getOrElse(eachAlone).toVector)
        }
      case _ => None
    }
}

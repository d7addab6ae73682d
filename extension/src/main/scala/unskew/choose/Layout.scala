package unskew.choose

import org.apache.spark.sql.execution.{CoalescedPartitionSpec, PartialReducerPartitionSpec, ShufflePartitionSpec}

/** Some map tasks' blocks of one partition. */
final case class Blocks(spec: ShufflePartitionSpec, bytes: Long)

/**
 * The sizes of a shuffle, and what each task reads of it after AQE has coalesced and split.
 *
 * @param blockBytes of a partition, for each map task whose output is not lost
 */
final class Layout(
    val partitionBytes: IndexedSeq[Long],
    blockBytes: Int => IndexedSeq[Option[Long]],
    val specs: IndexedSeq[ShufflePartitionSpec]
) {
  def bytes: Long = partitionBytes.sum

  def maps: Int = blockBytes(0).size

  def bytesOf(task: Int): Long = specs(task) match {
    case piece: PartialReducerPartitionSpec => piece.dataSize
    case _ => partitionsOf(task).map(partitionBytes).sum
  }

  /** None for a task that reads a piece of AQE's. */
  def partitionsOf(task: Int): Range = specs(task) match {
    case packed: CoalescedPartitionSpec => packed.startReducerIndex until packed.endReducerIndex
    case _ => 0 until 0
  }

  def isSplit(partition: Int): Boolean = specs.exists {
    case piece: PartialReducerPartitionSpec => piece.reducerIndex == partition
    case _ => false
  }

  def whole(partition: Int): ShufflePartitionSpec =
    CoalescedPartitionSpec(partition, partition + 1, partitionBytes(partition))

  /** A partition in runs of blocks of about this size, as far as its map tasks allow. */
  def blocksOf(partition: Int, targetBytes: Long): Seq[Blocks] = {
    val blocks = Sizes.estimated(blockBytes(partition), partitionBytes(partition))
    Sizes.mapRanges(blocks, targetBytes) match {
      case Seq(_) => Seq(Blocks(whole(partition), partitionBytes(partition)))
      case ranges =>
        ranges.map { maps =>
          val size = maps.map(blocks).sum
          Blocks(PartialReducerPartitionSpec(partition, maps.start, maps.end, size), size)
        }
    }
  }
}

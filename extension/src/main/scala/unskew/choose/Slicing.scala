package unskew.choose

import org.apache.spark.sql.execution.{CoalescedPartitionSpec, PartialReducerPartitionSpec, ShufflePartitionSpec}

import unskew.SizeLimits
import unskew.exec.Share

/** What one task reads: some blocks of a shuffle, and of their rows a share. */
final case class Slice(specs: Seq[ShufflePartitionSpec], share: Share = Share.All)

/** Cuts a shuffle's tasks, by its sizes alone. Without `sharing`, only map tasks part one. */
final class Slicing(layout: Layout, limits: SizeLimits) {
  import layout.{partitionBytes, specs}

  /** Without a key, all rows are in one partition, as if the others were empty. */
  private val sizes = new Sizes(if (partitionBytes.size == 1) partitionBytes ++ Seq(0L, 0L) else partitionBytes, limits)

  /** The largest first. */
  val skewed: Seq[Int] = partitionBytes.indices.filter(partitionBytes(_) > sizes.threshold).sortBy(-partitionBytes(_))

  /** The slices of each task: several where it reads a skewed partition. */
  def bySize(cores: Int, sharing: Boolean): IndexedSeq[Seq[Slice]] = {
    val isSkewed = skewed.toSet
    def shared(spec: ShufflePartitionSpec, specBytes: Long, partition: Int): Seq[Slice] =
      inShares(spec, if (sharing) sizes.sharesOf(specBytes, partitionBytes(partition), cores) else 1)
    def cut(partition: Int): Seq[Slice] =
      layout.rangesOf(partition, sizes.target).flatMap(range => shared(range.spec, range.bytes, partition))

    specs.indices.map { task =>
      val (large, others) = layout.partitionsOf(task).partition(isSkewed)
      specs(task) match {
        case piece: PartialReducerPartitionSpec => shared(piece, piece.dataSize, piece.reducerIndex)
        case spec if large.isEmpty => Seq(Slice(Seq(spec)))
        case spec =>
          // AQE packs a few small neighbours with a large partition.
          val neighbours = others.filter(partitionBytes(_) > 0).map(layout.whole)
          val slices = large.flatMap(cut)
          if (slices.size == 1) Seq(Slice(Seq(spec))) else slices ++ Seq(Slice(neighbours)).filter(_.specs.nonEmpty)
      }
    }
  }

  /** Cuts a task whatever its size. */
  def into(count: Int, task: Int, sharing: Boolean): Seq[Slice] = specs(task) match {
    case spec if sharing => inShares(spec, count)
    case _: CoalescedPartitionSpec =>
      val maps = layout.maps
      (0 until maps).grouped((maps + count - 1) / count).toList.map { range =>
        val share = range.size.toDouble / maps
        Slice(layout.partitionsOf(task).map { partition =>
          PartialReducerPartitionSpec(partition, range.head, range.last + 1, (partitionBytes(partition) * share).toLong)
        })
      }
    case spec => Seq(Slice(Seq(spec)))
  }

  private def inShares(spec: ShufflePartitionSpec, count: Int): Seq[Slice] =
    (0 until count).map(index => Slice(Seq(spec), Share(index, count)))
}

package unskew.choose

import org.apache.spark.sql.execution.{CoalescedPartitionSpec, PartialReducerPartitionSpec, ShufflePartitionSpec}

import unskew.SizeLimits
import unskew.exec.Sieve

/** What a piece reads: some blocks of a shuffle, and which of their rows it keeps. */
final case class Piece(specs: Seq[ShufflePartitionSpec], sieve: Sieve = Sieve.All)

/** Cuts a shuffle's tasks, by its sizes alone. Without `maySieve`, a task is cut only between map tasks. */
final class Cutting(layout: Layout, limits: SizeLimits) {
  import layout.{partitionBytes, specs}

  /** Without a key, all rows are in one partition, as if the others were empty. */
  private val sizes = new Sizes(if (partitionBytes.size == 1) partitionBytes ++ Seq(0L, 0L) else partitionBytes, limits)

  /** The largest first. */
  val skewed: Seq[Int] = partitionBytes.indices.filter(partitionBytes(_) > sizes.threshold).sortBy(-partitionBytes(_))

  /** The pieces of each task: several where it reads a skewed partition. */
  def bySize(cores: Int, maySieve: Boolean): IndexedSeq[Seq[Piece]] = {
    val isSkewed = skewed.toSet
    def shared(spec: ShufflePartitionSpec, specBytes: Long, partition: Int): Seq[Piece] =
      sieved(spec, if (maySieve) sizes.readersOf(specBytes, partitionBytes(partition), cores) else 1)
    def cut(partition: Int): Seq[Piece] =
      layout.blocksOf(partition, sizes.target).flatMap(range => shared(range.spec, range.bytes, partition))

    specs.indices.map { task =>
      val (large, others) = layout.partitionsOf(task).partition(isSkewed)
      specs(task) match {
        case piece: PartialReducerPartitionSpec => shared(piece, piece.dataSize, piece.reducerIndex)
        case spec if large.isEmpty => Seq(Piece(Seq(spec)))
        case spec =>
          // AQE packs a few small neighbours with a large partition.
          val neighbours = others.filter(partitionBytes(_) > 0).map(layout.whole)
          val pieces = large.flatMap(cut)
          if (pieces.size == 1) Seq(Piece(Seq(spec))) else pieces ++ Seq(Piece(neighbours)).filter(_.specs.nonEmpty)
      }
    }
  }

  /** Cuts a task whatever its size. */
  def into(count: Int, task: Int, maySieve: Boolean): Seq[Piece] = specs(task) match {
    case spec if maySieve => sieved(spec, count)
    case _: CoalescedPartitionSpec =>
      val maps = layout.maps
      (0 until maps).grouped((maps + count - 1) / count).toList.map { range =>
        val fraction = range.size.toDouble / maps
        Piece(layout.partitionsOf(task).map { partition =>
          PartialReducerPartitionSpec(
            partition,
            range.head,
            range.last + 1,
            (partitionBytes(partition) * fraction).toLong
          )
        })
      }
    case spec => Seq(Piece(Seq(spec)))
  }

  private def sieved(spec: ShufflePartitionSpec, count: Int): Seq[Piece] =
    (0 until count).map(index => Piece(Seq(spec), Sieve(index, count)))
}

package unskew.choose

import unskew.SizeLimits

/** The arithmetic of cutting, on the bytes of one shuffle's partitions. */
final class Sizes(partitions: Seq[Long], limits: SizeLimits) {
  private val median = {
    val sorted = partitions.sorted.toVector
    math.max(1, (sorted((sorted.size - 1) / 2) + sorted(sorted.size / 2)) / 2)
  }

  /**
   * Spark's own test, with a lower floor. A hot key compresses so well that ten million of its rows may stay under
   * Spark's 256 MB, and anything well above the advisory size is worth cutting.
   */
  val threshold: Long =
    math.max((median * limits.skewFactor).toLong, math.min(limits.skewThreshold, limits.advisory * 3 / 2))

  /** The size of a piece: the advisory size, or the mean of the other partitions if that is more. */
  val target: Long = {
    val others = partitions.filter(_ <= threshold)
    math.max(limits.advisory, others.sum / math.max(1, others.size))
  }

  /**
   * Among how many tasks to share one map task's block of a skewed partition. Each of them reads all of it, which pays
   * only while cores would otherwise wait.
   */
  def readersOf(blockBytes: Long, partitionBytes: Long, cores: Int): Int =
    if (blockBytes <= threshold) 1
    else {
      val idle = math.round(math.max(cores, Sizes.MinCores).toDouble * blockBytes / partitionBytes)
      math.max(1, Seq(Sizes.divideUp(blockBytes, target), idle, Sizes.MaxReaders).min).toInt
    }
}

object Sizes {
  private val MinCores = 3
  private val MaxReaders = 32L
  private val MaxExplodingPieces = 256L

  /** Putting out a joined row costs a fraction of reading and sorting one. */
  private val OutputRowsPerRow = 8

  /** Consecutive map tasks whose blocks come to about `target`, as far as their sizes allow. */
  def mapRanges(blocks: IndexedSeq[Long], target: Long): Seq[Range] = {
    val starts = blocks.scanLeft(0L)(_ + _)
    val size = starts.last.toDouble / math.max(1, divideUp(starts.last, math.max(1, target)))
    def rangeOf(map: Int) = ((starts(map) + blocks(map) / 2.0) / size).toLong
    val written = blocks.indices.filter(blocks(_) > 0)
    val firsts =
      0 +: written.zip(written.drop(1)).collect { case (before, map) if rangeOf(before) < rangeOf(map) => map }
    firsts.zip(firsts.tail :+ blocks.size).map { case (from, to) => from until to }
  }

  /** The blocks of a partition of `total` bytes. Those of map tasks whose output is lost share what the others leave. */
  def estimated(blocks: IndexedSeq[Option[Long]], total: Long): IndexedSeq[Long] = {
    val each = math.max(1, (total - blocks.flatten.sum) / math.max(1, blocks.count(_.isEmpty)))
    blocks.map(_.getOrElse(each))
  }

  /** Into how many pieces to cut a join's task that reads `rows` and would put out `pairs`. */
  def piecesOfExplosion(pairs: Double, rows: Double, advisoryRows: Double): Int = {
    val wanted = pairs / (OutputRowsPerRow * math.max(1, math.max(advisoryRows, rows / 2)))
    if (wanted < 2) 1 else math.min(math.ceil(wanted).toLong, MaxExplodingPieces).toInt
  }

  private def divideUp(amount: Long, divisor: Long): Long = (amount + divisor - 1) / math.max(1, divisor)
}

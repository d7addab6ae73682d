package unskew.tasks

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
  def sharesOf(blockBytes: Long, partitionBytes: Long, cores: Int): Int =
    if (blockBytes <= threshold) 1
    else {
      val idle = math.round(math.max(cores, Sizes.MinCores).toDouble * blockBytes / partitionBytes)
      math.max(1, Seq(Sizes.divideUp(blockBytes, target), idle, Sizes.MaxShares).min).toInt
    }
}

object Sizes {
  private val MinCores = 3
  private val MaxShares = 32L
  private val MaxExplodingPieces = 256L

  /** Putting out a joined row costs a fraction of reading and sorting one. */
  private val OutputRowsPerRow = 8

  /** Into how many pieces to cut a join's task that reads `rows` and would put out `pairs`. */
  def piecesOfExplosion(pairs: Double, rows: Double, advisoryRows: Double): Int = {
    val wanted = pairs / (OutputRowsPerRow * math.max(1, math.max(advisoryRows, rows / 2)))
    if (wanted < 2) 1 else math.min(math.ceil(wanted).toLong, MaxExplodingPieces).toInt
  }

  private def divideUp(amount: Long, divisor: Long): Long = (amount + divisor - 1) / math.max(1, divisor)
}

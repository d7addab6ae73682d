package unskew.window

/** Just before or after the rows that equal a sampled row on the first `levels` of the key, the order and the piece. */
final case class Start(sample: Int, levels: Int, isAfter: Boolean)

/**
 * A range of sorted rows, which lasts until the next one starts.
 *
 * @param within nothing if it holds whole keys. Else it lies in one key, and perhaps in one group of its peers:
 *   these are their first sampled rows
 */
final case class SortRange(start: Start, within: List[Int], weight: Double) {
  def isInCutKey: Boolean = within.nonEmpty
}

/**
 * The arithmetic of ranges, on a sorted sample. A key, or a group of peers, is either whole in its range or has ranges
 * of its own. So all rows of a range stand in the same relation to all rows of another.
 *
 * @param agreement on how many levels each sampled row equals the one before it
 */
final class RangeBounds(weights: IndexedSeq[Double], agreement: IndexedSeq[Int], target: Double) {
  val all: Vector[SortRange] = cut(weights.indices, SortRange(Start(0, 0, isAfter = false), Nil, 0))

  private def cut(samples: Range, first: SortRange): Vector[SortRange] = {
    val levels = first.within.size + 1
    val firsts = samples.filter(sample => sample == samples.start || agreement(sample) < levels)
    val runs = firsts.zip(firsts.drop(1) :+ samples.end).map { case (from, to) => from until to }
    runs.foldLeft(Vector(first)) { (ranges, run) =>
      val weight = run.map(weights).sum
      def starting(isAfter: Boolean) = SortRange(Start(run.start, levels, isAfter), first.within, 0)
      if (weight > 1.5 * target && levels < RangeBounds.Levels)
        ranges ++ cut(run, starting(isAfter = false).copy(within = first.within :+ run.start)) :+ starting(isAfter =
          true
        )
      else if (ranges.last.weight > 0 && ranges.last.weight + weight > target)
        ranges :+ starting(isAfter = false).copy(weight = weight)
      else ranges.init :+ ranges.last.copy(weight = ranges.last.weight + weight)
    }
  }
}

object RangeBounds {
  val Levels: Int = 3

  /** The ranges of the same key as the one at `own`, in order, and where each lies. */
  def around(ranges: IndexedSeq[SortRange], own: Int): Seq[(Int, Place)] = {
    val within = ranges(own).within
    ranges.indices.filter(other => within.nonEmpty && ranges(other).within.headOption == within.headOption).map {
      other =>
        val isPeer = within.size > 1 && ranges(other).within == within
        if (other == own) other -> Place.Own
        else if (other < own) other -> (if (isPeer) Place.EarlierPeer else Place.Earlier)
        else other -> (if (isPeer) Place.LaterPeer else Place.Later)
    }
  }
}

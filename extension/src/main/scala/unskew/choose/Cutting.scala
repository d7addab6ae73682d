package unskew.choose

import org.apache.spark.sql.execution.ShufflePartitionSpec

import unskew.exec.Sieve

/**
 * What a piece reads: some blocks of a shuffle, and which of their rows it keeps.
 *
 * @param load of the rows that it keeps
 * @param reread the load of reading those that it does not
 */
final case class Piece(specs: Seq[ShufflePartitionSpec], load: Double = 0, sieve: Sieve = Sieve.All, reread: Double = 0)

/**
 * Cuts one input's tasks, by its sizes alone.
 *
 * @param fairShare all of the stage's load over its slots
 */
final class Cutting(val loads: Loads, val cure: Cure, val fairShare: Double, limits: Limits) {
  import loads.layout

  /** A window's frames are shared out by its ranges, and so are no part of a piece's load. */
  val read: Loads = loads.withFrames(Frames())

  /** Half the fair share, so that the pieces fill the slots that the other tasks leave. */
  val target: Double = {
    val least = limits.smallestPiece * loads.perByte / limits.dearness
    val wanted = math.min(limits.advisory * loads.perByte, math.max(least, fairShare / 2))
    val file = cure.fileBytes.map(_ * loads.perByte).filterNot(_ > wanted && cure.mayMakeSmallFiles)
    // Beside dear rows, starting a task costs nothing, so pieces may be smaller than the other tasks.
    math.max(if (limits.isDear) 0 else loads.typical, file.getOrElse(wanted))
  }

  /**
   * Iceberg has AQE pack tasks far beyond its own target size, and AQE packs dear rows like any others. Beside a hot
   * partition's pieces, those tasks would be the largest.
   */
  def mayCut(task: Int): Boolean = loads.hotIn(task).nonEmpty || (loads.hot.nonEmpty && isOverpacked(task))

  private def unpacks: Boolean = cure.fileBytes.isDefined || limits.isDear

  private def isOverpacked(task: Int): Boolean =
    unpacks && layout.partitionsOf(task).size > 1 && loads.ofTask(task) > 1.5 * target

  def whole(task: Int): Seq[Piece] = Seq(Piece(Seq(layout.specs(task)), read.ofTask(task)))

  /** Its hot partitions in pieces of about `size`, and those for the neighbours that AQE has packed with them. */
  def apply(task: Int, size: Double): Seq[Piece] = {
    val large = loads.hotIn(task).filter(partition => loads.ofPartition(partition).min(loads.ofTask(task)) > 1.5 * size)
    val pieces = large.flatMap { partition =>
      read.runsOf(partition, layout.mapsOf(task), size).flatMap(sieved(partition, _, size))
    }
    if (pieces.size > 1 || isOverpacked(task)) pieces ++ neighbours(layout.partitionsOf(task), large)
    // An empty piece marks the task as cut.
    else if (pieces.nonEmpty && (cure.makesRanges || loads.frameLoadIn(task) > size)) whole(task) :+ Piece(Nil)
    else whole(task)
  }

  /** Each reader of a block reads all of it. That pays only while slots would wait, and each has enough to do. */
  private def sieved(partition: Int, blocks: Blocks, size: Double): Seq[Piece] = {
    val spec = layout.blocks(partition, blocks.maps, blocks.bytes)
    val reading = Limits.Reading * blocks.read / limits.dearness
    val least = layout.partitionBytes(partition) * loads.perByte / limits.maxReaders
    val wanted = blocks.load / Seq(if (limits.isDear) 0 else fairShare, size, least).max
    val count = if (cure.maySieve && wanted > 1.5) math.ceil(math.min(wanted, 4 * blocks.load / reading)).toInt else 1
    val reread = reading * (1 - 1.0 / count) + layout.skippingTo(partition, blocks.maps.head)
    (0 until count).map(index => Piece(Seq(spec), blocks.load / count, Sieve(index, count), reread))
  }

  private def neighbours(all: Range, large: Seq[Int]): Seq[Piece] = {
    val others = all.diff(large).filter(layout.partitionBytes(_) > 0)
    val most = if (unpacks) target else Double.MaxValue
    Runs.packed(others.map(read.ofPartition).toArray, most).filter(_.nonEmpty).map { packed =>
      val own = others(packed.head) to others(packed.last)
      val breaks = large.filter(own.contains)
      val runs = (own.head +: breaks.map(_ + 1)).zip(breaks :+ (own.last + 1)).map { case (from, to) => from until to }
      Piece(runs.filter(_.nonEmpty).map(layout.whole), packed.map(others).map(read.ofPartition).sum)
    }
  }
}

package unskew.choose

import unskew.analyse.{Consumer, Input}
import unskew.{Reason, SizeLimits}

/** A task of `input` whose few rows make very many, and into how many pieces to cut it. */
final case class Explosion(input: Input, task: Int, pairs: Double, pieces: Int)

/**
 * The second step: an input that has tasks worth cutting, and their slices.
 *
 * @param large those tasks
 */
final class Cut private (
    val input: Input,
    large: Seq[Int],
    explosions: Seq[Explosion],
    sliced: => IndexedSeq[Seq[Slice]]
) {
  lazy val slices: IndexedSeq[Seq[Slice]] = sliced

  def obstacle: Option[Reason] =
    input.obstacle.orElse(Some(Reason.RowsAreAlike).filter(_ => slices.forall(_.size == 1)))

  /** Only a join's slices are its final pieces. */
  def describe(isMade: Boolean): String = {
    val load =
      if (explosions.nonEmpty) s"make up to ${explosions.map(_.pairs).max.toLong} pairs"
      else s"read up to ${large.map(input.read.layout.bytesOf).max >> 10} KiB"
    val isFinal = isMade && input.consumer.isInstanceOf[Consumer.Join]
    val pieces = if (isFinal) s", and become ${large.map(slices(_).size).sum}" else ""
    s"${large.size} of ${input.read.layout.specs.size} tasks $load$pieces"
  }
}

object Cut {
  def choose(input: Input, explosions: Seq[Explosion], limits: SizeLimits, cores: Int): Option[Cut] = {
    val slicing = new Slicing(input.read.layout, limits)
    def slicesIf(sharing: Boolean) = explosions.foldLeft(slicing.bySize(cores, sharing)) { (slices, explosion) =>
      slices.updated(explosion.task, slicing.into(explosion.pieces, explosion.task, sharing))
    }
    val wanted = slicesIf(sharing = true)
    // A window's ranges can part even one piece, which an empty one beside it marks as cut.
    def byMapTasks = slicesIf(sharing = false).zip(wanted).map { case (own, shared) =>
      if (input.consumer.isInstanceOf[Consumer.Window] && own.size == 1 && shared.size > 1) own :+ Slice(Nil) else own
    }
    val large = wanted.indices.filter(wanted(_).size > 1)
    if (large.isEmpty) None
    else Some(new Cut(input, large, explosions, if (input.sieveColumns.isDefined) wanted else byMapTasks))
  }
}

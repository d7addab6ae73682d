package unskew.choose

import unskew.analyse.{Consumer, Input}
import unskew.{Reason, SizeLimits}

/** A task of `input` whose few rows make very many, and into how many pieces to cut it. */
final case class Explosion(input: Input, task: Int, pairs: Double, pieces: Int)

/**
 * The second step: an input that has tasks worth cutting, and their pieces.
 *
 * @param large those tasks
 */
final class Cut private (
    val input: Input,
    large: Seq[Int],
    explosions: Seq[Explosion],
    chosen: => IndexedSeq[Seq[Piece]]
) {
  lazy val pieces: IndexedSeq[Seq[Piece]] = chosen

  def obstacle: Option[Reason] =
    input.obstacle.orElse(Some(Reason.RowsAreAlike).filter(_ => pieces.forall(_.size == 1)))

  /** A window's and a write's pieces are cut again. */
  def describe(isMade: Boolean): String = {
    val load =
      if (explosions.nonEmpty) s"make up to ${explosions.map(_.pairs).max.toLong} pairs"
      else s"read up to ${large.map(input.read.layout.bytesOf).max >> 10} KiB"
    val isFinal = isMade && input.consumer.isInstanceOf[Consumer.Join]
    val count = if (isFinal) s", and become ${large.map(pieces(_).size).sum}" else ""
    s"${large.size} of ${input.read.layout.specs.size} tasks $load$count"
  }
}

object Cut {
  def choose(input: Input, explosions: Seq[Explosion], limits: SizeLimits, cores: Int): Option[Cut] = {
    val cutting = new Cutting(input.read.layout, limits)
    def piecesIf(maySieve: Boolean) = explosions.foldLeft(cutting.bySize(cores, maySieve)) { (pieces, explosion) =>
      pieces.updated(explosion.task, cutting.into(explosion.pieces, explosion.task, maySieve))
    }
    val wanted = piecesIf(maySieve = true)
    // A window's ranges can cut even one piece, which an empty one beside it marks as cut.
    def byMapTasks = piecesIf(maySieve = false).zip(wanted).map { case (own, shared) =>
      if (input.consumer.isInstanceOf[Consumer.Window] && own.size == 1 && shared.size > 1) own :+ Piece(Nil) else own
    }
    val large = wanted.indices.filter(wanted(_).size > 1)
    if (large.isEmpty) None
    else Some(new Cut(input, large, explosions, if (input.sieveColumns.isDefined) wanted else byMapTasks))
  }
}

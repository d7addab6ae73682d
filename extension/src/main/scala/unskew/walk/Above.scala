package unskew.walk

import org.apache.spark.sql.catalyst.expressions.AttributeSet

import unskew.join.{Explosion, Obstacle}

/**
 * What lies above an operator.
 *
 * @param obstacles why its tasks must stay whole, nearest first
 * @param reader the nearest join or window that reads it row by row
 * @param needsTasks whether a later step must know which pieces belong to which task
 */
private final case class Above(
    obstacles: List[Obstacle] = Nil,
    reader: Option[Reader] = None,
    needsTasks: Boolean = false
) {
  def reason: Option[String] = obstacles.headOption.map(_.reason)

  /** Those that hold even below a step that puts each task together again. */
  def lasting: List[Obstacle] = obstacles.filterNot(_.onlyNeedsWholeTasks)
}

private final case class Reader(place: String, key: AttributeSet, explosions: Seq[Explosion], isWindow: Boolean)

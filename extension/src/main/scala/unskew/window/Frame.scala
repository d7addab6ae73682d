package unskew.window

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}

/** Where a range of a key lies, seen from another. Ranges are peers if all their rows tie in the window's order. */
sealed trait Place

object Place {
  case object Earlier extends Place
  case object EarlierPeer extends Place
  case object Own extends Place
  case object LaterPeer extends Place
  case object Later extends Place

  val Before: Set[Place] = Set(Earlier, EarlierPeer)
  val After: Set[Place] = Set(LaterPeer, Later)
  val All: Set[Place] = Before ++ After + Own
}

/** The other ranges that lie in the frame of every row of a range. No row of any other does. */
final case class Frame(before: Set[Place], after: Set[Place]) {
  def isWhole: Boolean = before == Place.Before && after == Place.After
}

object Frame {

  /** Or why a row's frame may hold only some rows of another range. */
  def of(spec: WindowSpecDefinition): Either[String, Frame] = spec.frameSpecification match {
    case SpecifiedWindowFrame(_, UnboundedPreceding, UnboundedFollowing) => Right(Frame(Place.Before, Place.After))
    case SpecifiedWindowFrame(RangeFrame, UnboundedPreceding, CurrentRow) =>
      Right(Frame(Place.Before, Set(Place.LaterPeer)))
    case SpecifiedWindowFrame(RangeFrame, CurrentRow, UnboundedFollowing) =>
      Right(Frame(Set(Place.EarlierPeer), Place.After))
    case SpecifiedWindowFrame(RowFrame, UnboundedPreceding, CurrentRow | IntegerLiteral(0 | -1)) =>
      Right(Frame(Place.Before, Set.empty))
    case SpecifiedWindowFrame(RowFrame, CurrentRow | IntegerLiteral(0 | 1), UnboundedFollowing) =>
      Right(Frame(Set.empty, Place.After))
    case _ => Left("a sliding frame cannot be computed in ranges")
  }
}

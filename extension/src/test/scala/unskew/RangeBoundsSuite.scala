package unskew

import unskew.window.{Place, RangeBounds}

final class RangeBoundsSuite extends munit.FunSuite {

  /** Each word is a sampled row of weight one, and its three letters are its key, its order and its piece. */
  private def spansOf(sample: String, target: Double) = {
    val rows = sample.split(" ").toVector
    val agreement = 0 +: rows.zip(rows.tail).map { case (a, b) => a.zip(b).takeWhile(pair => pair._1 == pair._2).size }
    new RangeBounds(rows.map(_ => 1.0), agreement, target).all
  }

  test("small keys are packed whole") {
    val ranges = spansOf("a11 a21 b11 c11 c21 c31 d11", target = 3)
    assertEquals(ranges.map(range => (range.start.sample, range.weight)), Vector((0, 3.0), (3, 3.0), (6, 1.0)))
    assert(!ranges.exists(_.isInCutKey))
  }

  test("a large key has ranges of its own, which part no peers") {
    val ranges = spansOf("a11 b11 b21 b22 b31 b41 c11", target = 2)
    assertEquals(ranges.map(_.weight), Vector(1.0, 1.0, 2.0, 2.0, 1.0))
    assertEquals(RangeBounds.around(ranges, 2), Seq(1 -> Place.Earlier, 2 -> Place.Own, 3 -> Place.Later))
    assertEquals(RangeBounds.around(ranges, 4), Nil)
  }

  test("a large group of peers is cut by pieces") {
    val ranges = spansOf("a11 a21 a22 a23 a31", target = 1)
    val places = Seq(Place.Earlier, Place.EarlierPeer, Place.Own, Place.LaterPeer, Place.Later)
    assertEquals(RangeBounds.around(ranges, 3), (1 to 5).zip(places))
  }
}

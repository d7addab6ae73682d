package unskew

import unskew.ranges.{Agreement, Positions, RangeBounds}

final class RangeBoundsSuite extends UntimedSuite {

  /** Each word is a sampled row of weight one, and its three letters are its key, its order and its piece. */
  private def rangesOf(sample: String, target: Double, deepest: Int = Positions.Levels) = {
    val rows = sample.split(" ").toVector
    val agreement = 0 +: rows.zip(rows.tail).map { case (a, b) => a.zip(b).takeWhile(pair => pair._1 == pair._2).size }
    new RangeBounds(rows.map(_ => 1.0), new Agreement(agreement), target, deepest).all
      .map(range => range.samples.map(rows).mkString("  " * range.within.size, " ", ""))
  }

  test("small keys are packed whole") {
    assertEquals(rangesOf("a11 a21 b11 c11 c21 c31 d11", target = 3), Vector("a11 a21 b11", "c11 c21 c31", "d11"))
  }

  test("a large key has ranges of its own, which part no peers") {
    assertEquals(rangesOf("a11 b11 b21 b22 b31 b41 c11", 2), Vector("a11", "  b11", "  b21 b22", "  b31 b41", "c11"))
  }

  test("a large group of peers is cut by pieces, between ranges for any rows that were not drawn") {
    assertEquals(rangesOf("a11 a21 a22 a31", 1), Vector("", "  a11", "    a21", "    a22", "  a31", ""))
  }

  test("a join's keys stay whole") {
    assertEquals(rangesOf("a11 b11 b21 b22 c11", 1, Positions.Key), Vector("a11", "b11 b21 b22", "c11"))
  }
}

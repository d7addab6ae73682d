package unskew

import unskew.window.{Place, Spans}

final class SpansSuite extends munit.FunSuite {

  /** Each word is a sampled row of weight one, and its three letters are its key, its order and its piece. */
  private def spansOf(sample: String, target: Double) = {
    val rows = sample.split(" ").toVector
    val agreement = 0 +: rows.zip(rows.tail).map { case (a, b) => a.zip(b).takeWhile(pair => pair._1 == pair._2).size }
    new Spans(rows.map(_ => 1.0), agreement, target).all
  }

  test("small keys are packed whole") {
    val spans = spansOf("a11 a21 b11 c11 c21 c31 d11", target = 3)
    assertEquals(spans.map(span => (span.start.sample, span.weight)), Vector((0, 3.0), (3, 3.0), (6, 1.0)))
    assert(!spans.exists(_.isPartOfKey))
  }

  test("a large key has ranges of its own, which part no peers") {
    val spans = spansOf("a11 b11 b21 b22 b31 b41 c11", target = 2)
    assertEquals(spans.map(_.weight), Vector(1.0, 1.0, 2.0, 2.0, 1.0))
    assertEquals(Spans.around(spans, 2), Seq(1 -> Place.Earlier, 2 -> Place.Own, 3 -> Place.Later))
    assertEquals(Spans.around(spans, 4), Nil)
  }

  test("a large group of peers is cut by pieces") {
    val spans = spansOf("a11 a21 a22 a23 a31", target = 1)
    val places = Seq(Place.Earlier, Place.EarlierPeer, Place.Own, Place.LaterPeer, Place.Later)
    assertEquals(Spans.around(spans, 3), (1 to 5).zip(places))
  }
}

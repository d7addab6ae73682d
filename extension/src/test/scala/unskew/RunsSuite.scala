package unskew

import unskew.choose.Runs
import unskew.probe.{KeyCounts, Store}

final class RunsSuite extends UntimedSuite {
  test("map tasks' blocks are packed into even runs that leave none out") {
    assertEquals(Runs.packed(Array.fill(6)(10), target = 25), Seq(0 until 2, 2 until 4, 4 until 6))
    assertEquals(Runs.packed(Array(0, 90, 0, 5, 5, 0), target = 30), Seq(0 until 3, 3 until 6))
    assertEquals(Runs.packed(Array(0, 90, 0), target = 30), Seq(0 until 3))
    assertEquals(Runs.packed(Array(0, 0), target = 30), Seq(0 until 2))
  }

  test("lost blocks share what the others leave, and averaged ones are scaled") {
    assertEquals(Runs.estimated(Array(10, -1, -1), total = 70).toList, List(10.0, 30.0, 30.0))
    assertEquals(Runs.estimated(Array(10, 0, 30), total = 400).toList, List(100.0, 0.0, 300.0))
  }

  test("even runs leave none out, and none is empty") {
    assertEquals(Runs.even(7, 3).toList, List(0 until 2, 2 until 4, 4 until 7))
    assertEquals(Runs.even(2, 5).toList, List(0 until 1, 1 until 2))
    assertEquals(Runs.even(2, 0).toList, List(0 until 2))
  }

  test("ranges follow one another") {
    assertEquals(Store.ranges(Seq(2, 1, 3)).toList, List(0 until 2, 2 until 3, 3 until 6))
  }

  test("a frequent key outlasts more keys than the table holds") {
    val keys = (1L to 10000L).iterator.map(n => if (n % 4 == 0) -7L else n)
    val found = KeyCounts.frequent(keys, limit = 5, capacity = 100)
    assertEquals(found.keySet, Set(-7L))
    assert(found(-7) > 2500 - 10000 / 100 && found(-7) <= 2500)
  }

  test("pairs add up over keys, and the largest key is told") {
    val product = KeyCounts.product(Map(1L -> 100L, 2L -> 20L, 3L -> 900L), Iterator(1, 1, 2, 4, 1))
    assertEquals(product, KeyCounts.Product(pairs = 320, countedRows = 100, streamedRows = 3))
  }
}

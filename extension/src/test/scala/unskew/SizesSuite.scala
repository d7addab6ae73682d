package unskew

import unskew.choose.Sizes
import unskew.probe.{KeyCounts, Store}

final class SizesSuite extends munit.FunSuite {
  private val limits = SizeLimits(advisory = 64, skewThreshold = 256, skewFactor = 5)

  test("a partition is skewed well above both the median and the advisory size") {
    assertEquals(new Sizes(Seq(1, 1, 1, 200), limits).threshold, 96L)
    assertEquals(new Sizes(Seq(30, 40, 50, 900), limits).threshold, 225L)
    assertEquals(new Sizes(Seq(0, 0, 0, 900), limits.copy(skewThreshold = 10)).threshold, 10L)
  }

  test("a piece is of the advisory size, or of the other partitions' if they are larger") {
    assertEquals(new Sizes(Seq(1, 1, 1, 200), limits).target, 64L)
    assertEquals(new Sizes(Seq(90, 100, 110, 9000), limits).target, 100L)
  }

  test("one map task's block is shared only among cores that would wait") {
    val sizes = new Sizes(Seq(1, 1, 1, 6400), limits)
    assertEquals(sizes.readersOf(blockBytes = 96, partitionBytes = 96, cores = 64), 1)
    assertEquals(sizes.readersOf(blockBytes = 640, partitionBytes = 640, cores = 64), 10)
    assertEquals(sizes.readersOf(blockBytes = 6400, partitionBytes = 6400, cores = 20), 20)
    assertEquals(sizes.readersOf(blockBytes = 6400, partitionBytes = 6400, cores = 500), 32)
    assertEquals(sizes.readersOf(blockBytes = 400, partitionBytes = 6400, cores = 16), 1)
  }

  test("map tasks' blocks are packed into even ranges that leave none out") {
    assertEquals(Sizes.mapRanges(Vector.fill(6)(10L), target = 25), Seq(0 until 2, 2 until 4, 4 until 6))
    assertEquals(Sizes.mapRanges(Vector(0L, 90, 0, 5, 5, 0), target = 30), Seq(0 until 3, 3 until 6))
    assertEquals(Sizes.mapRanges(Vector(0L, 90, 0), target = 30), Seq(0 until 3))
    assertEquals(Sizes.mapRanges(Vector(0L, 0), target = 30), Seq(0 until 2))
  }

  test("lost blocks share what the others leave") {
    assertEquals(Sizes.estimated(Vector(Some(10L), None, None), total = 70), Vector(10L, 30L, 30L))
  }

  test("an exploding task is cut by its output, unless its input is as much work") {
    assertEquals(Sizes.piecesOfExplosion(pairs = 15000, rows = 100, advisoryRows = 1000), 1)
    assertEquals(Sizes.piecesOfExplosion(pairs = 80000, rows = 100, advisoryRows = 1000), 10)
    assertEquals(Sizes.piecesOfExplosion(pairs = 80000, rows = 20000, advisoryRows = 1000), 1)
    assertEquals(Sizes.piecesOfExplosion(pairs = 1e15, rows = 100, advisoryRows = 1000), 256)
  }

  test("ranges follow one another") {
    assertEquals(Store.ranges(Seq(2, 1, 3)).toList, List(0 until 2, 2 until 3, 3 until 6))
  }

  test("a frequent key outlasts more keys than the table holds") {
    val keys = (1 to 10000).iterator.map(n => if (n % 4 == 0) -7 else n)
    val found = KeyCounts.frequent(keys, limit = 5, capacity = 100)
    assertEquals(found.keySet, Set(-7))
    assert(found(-7) > 2500 - 10000 / 100 && found(-7) <= 2500)
  }

  test("pairs add up over keys, and the largest key is told") {
    val product = KeyCounts.product(Map(1 -> 100L, 2 -> 20L, 3 -> 900L), Iterator(1, 1, 2, 4, 1))
    assertEquals(product, KeyCounts.Product(pairs = 320, countedRows = 100, streamedRows = 3))
  }
}

package unskew

import org.apache.spark.SparkConf
import org.apache.spark.sql.execution.CoalescedPartitionSpec

import unskew.MadeUp.{MiB, defaults, layout}
import unskew.choose._
import unskew.probe.TrueSizes

/** The cost model at Spark's default sizes, on plain numbers. */
final class ChoiceSuite extends UntimedSuite {
  private val inner = Cure(copiesPartner = true)
  private val full = Cure(passes = Seq(Pass.Count))
  private val window = Cure(hotRow = 3, passes = Pass.Window, makesRanges = true)
  private val write = Cure(passes = Pass.Write, fileBytes = Some(64L << 20))

  private def chosen(slots: Int, cure: Cure, sides: Layout*): Seq[Map[Int, Seq[Piece]]] = {
    val limits = defaults(slots)
    new Choice(sides.map(side => Sized(new Loads(side, limits), Some(cure))).toVector, 0, limits).pieces
  }

  /** Each with the pieces of the first tasks of its first side. */
  private val table = Seq[(String, Int, Cure, Seq[Layout], Seq[Int])](
    ("half of the rows, while slots wait", 32, full, Seq(layout(Seq(200), 1)), Seq(33)),
    ("the same on two slots, which are busy either way", 2, full, Seq(layout(Seq(200), 1)), Nil),
    ("a window on those, since a hot key's rows are dear to sort", 2, window, Seq(layout(Seq(200), 1)), Seq(4)),
    ("also with only a third of the bytes", 2, window, Seq(layout(Seq(97), 1)), Seq(2)),
    ("a task that is fifty times the median, but within the fair share", 4, full, Seq(layout(Seq(50), 1)), Nil),
    ("three times the median, while slots wait", 1000, full, Seq(layout(Seq(60), 20)), Seq(3)),
    ("nor beside four map tasks, which took far longer", 1000, full, Seq(layout(Seq(60), 20, maps = 4)), Nil),
    (
      "nor if a groupBy makes the stage wait for the pieces",
      1000,
      Cure(passes = Seq(Pass.Early)),
      Seq(layout(Seq(50), 20)),
      Nil
    ),
    ("even tasks, however many slots wait", 1000, inner, Seq(layout(Seq(21), 20)), Nil),
    ("just under 16 MiB", 32, inner, Seq(layout(Seq(15.9), 0.01)), Nil),
    ("just over, in pieces of the least size", 32, inner, Seq(layout(Seq(16.1), 0.01)), Seq(17)),
    ("few bytes, but over a million rows", 32, inner, Seq(layout(Seq(4), 0.01, bytesOfRow = 3)), Seq(4)),
    ("pieces of at most the advisory size", 32, inner, Seq(layout(Seq(6400), 20)), Seq(100)),
    ("a write's pieces, which are files", 32, write, Seq(layout(Seq(640), 1)), Seq(10)),
    ("a write of under one and a half files", 32, write, Seq(layout(Seq(90), 0.1)), Nil),
    ("a task that would spill, though no slot waits", 2, full, Seq(layout(Seq(640), 20)), Seq(10)),
    ("even tasks that would all spill", 2, full, Seq(layout(Nil, 640)), Nil),
    ("many hot keys, whose passes would cost more than they save", 80, window, Seq(layout(Seq.fill(90)(30), 1)), Nil),
    ("only the tasks that hold the stage up", 32, full, Seq(layout(Seq(640, 20), 2)), Seq(39)),
    (
      "no smaller than the other side, which each piece reads",
      999,
      inner,
      Seq(layout(Seq(100), 1), layout(Nil, 10)),
      Seq(10)
    ),
    ("not at all, if that side is as large", 999, inner, Seq(layout(Seq(100), 1), layout(Nil, 80)), Nil),
    ("both sides, into about two pieces for each slot", 32, inner, Seq.fill(2)(layout(Seq(200), 0.1)), Seq(8)),
    ("one block, by as many readers as would wait", 8, inner, Seq(layout(Seq(200), 1, maps = 1)), Seq(5)),
    ("but not until they do little else than read it", 999, inner, Seq(layout(Seq(200), 1, maps = 1)), Seq(16)),
    ("nor where the blocks alone give many pieces", 999, inner, Seq(layout(Seq(200), 1, maps = 12)), Seq(12)),
    ("one block of rows that are alike", 32, inner.copy(maySieve = false), Seq(layout(Seq(200), 1, maps = 1)), Nil)
  )

  for ((name, slots, cure, sides, expected) <- table) test(name) {
    assertEquals(chosen(slots, cure, sides: _*).head.toSeq.sortBy(_._1).map(_._2.size), expected)
  }

  test("a hot partition's neighbours are one more piece, and none is left out") {
    val packed = layout(Seq(0, 0.1, 0.1, 100, 0.1), 0.1).copy(specs = Vector(CoalescedPartitionSpec(0, 200, 0)))
    val neighbours = chosen(32, inner, packed).head(0).last.specs
    assertEquals(neighbours, Seq(packed.whole(1 until 3), packed.whole(4 until 200)))
  }

  test("an exploding partition is cut between map tasks, and a block is read again only where its pairs are") {
    val limits = defaults(32)
    def pieces(pairs: Double*) = {
      val counted = Pairs(counted = Map(0 -> Runs.even(100, pairs.size).zip(pairs)))
      new Choice(Vector(Sized(new Loads(layout(Nil, 1), limits, counted), Some(inner))), 0, limits).pieces.head
    }
    assertEquals(pieces(Seq.fill(10)(1e5): _*), Map.empty[Int, Seq[Piece]])
    assertEquals(pieces(Seq.fill(50)(4e6): _*)(0).map(_.sieve.count).distinct, Seq(1))
    val inOneRun = pieces(Seq.fill(9)(0.0) :+ 2e8: _*)(0)
    assert(inOneRun.size > 16 && inOneRun.map(_.reread).sum < MiB, inOneRun)
  }

  test("an averaged size is put right by the sampled outputs, stands if it is not in them, and never becomes nothing") {
    val reported = Vector(100L, 100, 0, 0, 100).padTo(200, 0L)
    val sizes = TrueSizes.corrected(layout(Seq(1, 1, 0, 50), 1), Map(0 -> 50L, 4 -> 10L), reported).partitionBytes
    assertEquals(sizes.take(6), Vector(5 * MiB / 2, 1, 0, 50 * MiB, MiB / 2, MiB))
  }

  test("a lowered skew factor makes no ordinary partition hot, unless it does so for AQE too") {
    assertEquals(Seq(10.0, 5, 2, 0.5).map(Limits.skewFactorFrom), Seq(4.0, 2, 1.5, 0.5))
  }

  private val clusters = Seq[(String, Map[String, String], Int, Int, Int)](
    ("what is alive", Map.empty, 3, 12, 12),
    ("what was asked for, and is still starting", Map("executor.instances" -> "10"), 3, 12, 40),
    (
      "the limit of dynamic allocation",
      Map("dynamicAllocation.enabled" -> "true", "dynamicAllocation.maxExecutors" -> "50"),
      1,
      4,
      200
    ),
    (
      "the same with no executor alive",
      Map(
        "dynamicAllocation.enabled" -> "true",
        "dynamicAllocation.maxExecutors" -> "50",
        "executor.cores" -> "8",
        "task.cpus" -> "2"
      ),
      0,
      0,
      200
    ),
    (
      "more than the cores, if a task takes half of one",
      Map("executor.instances" -> "3", "task.cpus" -> "0.5"),
      0,
      0,
      6
    ),
    ("many, if it has no limit", Map("dynamicAllocation.enabled" -> "true"), 1, 4, 1024),
    (
      "no more than a standalone cluster allows",
      Map("dynamicAllocation.enabled" -> "true", "cores.max" -> "24"),
      1,
      4,
      24
    ),
    ("local mode's, whatever else is set", Map("master" -> "local[2]", "executor.instances" -> "10"), 1, 2, 2)
  )

  for ((name, settings, executors, alive, expected) <- clusters) test(s"slots are $name") {
    val conf =
      new SparkConf(false).setMaster("yarn").setAll(settings.map { case (key, value) => s"spark.$key" -> value })
    assertEquals(Cluster(conf, executors, alive, heapBytes = 0).plannedSlots, expected)
  }

  test("a task has its share of the executor's memory") {
    assertEquals(Cluster(new SparkConf(false).setMaster("yarn"), 2, 8, 4300 * MiB).taskMemory, 600 * MiB)
  }
}

package unskew.history

import unskew.UntimedSuite
import unskew.choose.{Effort, Limits}

/** What a stage's tasks teach. Each has its rows and its seconds. */
final class LearnSuite extends UntimedSuite {
  private def task(rows: Double, seconds: Double, host: String = "a", waited: Double = 0, made: Double = 0) =
    TaskRun(host, 1000 * seconds, 1000 * waited, Limits.RowLoad * rows, Limits.RowLoad * math.max(rows, made))

  private def ran(tasks: Seq[TaskRun], bytes: Double = 1e6) =
    StageRun(tasks.toVector, Some(tasks.map(each => each.millis + each.waited).max), bytes)

  private val plain = Treatment(slots = 32)
  private val even = Seq("a", "b", "c").flatMap(host => Seq.fill(10)(task(100000, 0.3, host)))
  private def first(tasks: Seq[TaskRun]) = Learn(Lesson(), plain, ran(tasks))

  test("a row's time is learned from the task that stalled, without what starting it took") {
    val lesson = first(task(100000, 100.2) +: Seq.fill(30)(task(1000, 1.2)))
    assertEqualsDouble(lesson.dearness, 1000, 1)
    assert(!lesson.hidesWork)
  }

  test("also from two like tasks, if AQE has packed a hot partition into one") {
    val packed = ran(Seq(task(140000, 56), task(110000, 44)))
    assertEqualsDouble(Learn(Lesson(), plain.copy(hasSkew = true), packed).dearness, 400, 1)
    assertEquals(Learn(Lesson(), plain, packed), Lesson())
  }

  test("so are rows that multiply, and work that no count shows") {
    assert(first(task(100000, 9, made = 9e6) +: even).hidesWork)
    assert(first(task(100000, 9) +: even).hidesWork)
    assert(!first(task(3000000, 9) +: even).decides)
  }

  test("even tasks, short ones, a cold start, garbage collection and a bad host teach nothing") {
    assertEquals(first(Seq.fill(30)(task(1000, 60))), Lesson())
    assertEquals(first(Seq(task(10000, 3))), Lesson())
    assertEquals(first(Seq.fill(4)(task(100000, 4)) ++ even), Lesson())
    assertEquals(first(task(100, 1.5) +: even), Lesson())
    assertEquals(first(task(100000, 0.4, waited = 60) +: even), Lesson())
    for (count <- Seq(1, 5)) assertEquals(first(Seq.fill(count)(task(100000, 60, "bad")) ++ even), Lesson())
  }

  private def cut(addedSeconds: Double) =
    Treatment(32, 1000 * addedSeconds, cut = Some(Effort(Limits.RowLoad * 3e6, Limits.RowLoad * 1e6)))

  private val cutBefore = Learn(Lesson(), cut(addedSeconds = 9), ran(even))

  test("a cut that seems to lose again is left out once, and stays out only if that was faster") {
    val suspected = Learn(cutBefore, cut(addedSeconds = 9), ran(even))
    assert(suspected.hasLost && !cutBefore.hasLost)
    assert(Learn(suspected, plain, ran(task(1000000, 4) +: even)).hasLost)
    val cleared = Learn(suspected, plain, ran(task(1000000, 20) +: even))
    assert(!cleared.hasLost && !Learn(cleared, cut(addedSeconds = 9), ran(even)).hasLost)
  }

  test("so is one that gains little by its own tasks' time, with first passes or without") {
    for (movesWork <- Seq(false, true)) {
      def again(seconds: Double) =
        Learn(cutBefore, cut(seconds).copy(movesWork = movesWork), ran(even).copy(earlyMillis = 1500 * seconds))
      assertEquals((again(0.5).hasLost, again(9).hasLost), (false, true))
    }
    assert(Learn(cutBefore, cut(2), ran(even)).hasLost)
  }

  test("a cut is not blamed for garbage collection or a retry") {
    assert(!Learn(cutBefore, cut(1), ran(task(100000, 0.3, waited = 60) +: even)).hasLost)
    assert(!Learn(cutBefore, cut(9), ran(even).copy(millis = None)).hasLost)
  }

  test("nor for a day without skew, a queue, or work that its first passes took over") {
    val paid = Learn(Learn(Lesson(), plain, ran(task(1000000, 60) +: even)), cut(2), ran(even))
    assert(!Learn(paid, plain.copy(hasLooked = true, addedMillis = 2000), ran(even)).hasLost)
    assert(!Learn(cutBefore, cut(9), ran(even).copy(queuedMillis = 8000)).hasLost)
    val moved =
      Learn(cutBefore.copy(dearness = 400), cut(9).copy(movesWork = true), ran(even).copy(earlyMillis = 200000))
    assertEquals((moved.hasLost, moved.dearness), (false, 400.0))
  }

  test("a loss does not hold on a day whose largest partition is far larger") {
    val lost = Learn(cutBefore, cut(9).copy(largest = 1e5), ran(even))
    assertEquals((lost.forbids(1.5e5), lost.forbids(3e5)), (true, false))
  }

  test("a loss is forgotten when the data has grown, or after many runs") {
    val (lost, skewed) = (Learn(cutBefore, cut(addedSeconds = 9), ran(even)), task(1000000, 4) +: even)
    assert(!Learn(lost, plain, ran(skewed, bytes = 5e6)).hasLost)
    assertEquals(Iterator.iterate(lost)(Learn(_, plain, ran(skewed))).indexWhere(!_.hasLost), 21)
  }

  test("rows that have become cheap are found so") {
    assertEquals(Learn(Lesson(dearness = 900), plain, ran(even)).dearness, 1.0)
  }
}

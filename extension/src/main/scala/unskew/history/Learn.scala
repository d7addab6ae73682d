package unskew.history

import unskew.choose.{Effort, Limits, Payoff, Runs}

/**
 * A task that succeeded at its first attempt.
 *
 * @param millis without those that it `waited` for garbage collection and the network
 * @param read the load of its input
 * @param load that, or the load of the most rows that one of its operators put out
 */
final case class TaskRun(host: String, millis: Double, waited: Double, read: Double, load: Double)

/**
 * A stage that has ended. Its `millis` tell nothing if a task was tried again.
 *
 * @param queuedMillis for which the extension's jobs had waited for slots, as the stage itself would have
 * @param earlyMillis of all the tasks of those jobs
 */
final case class StageRun(
    tasks: IndexedSeq[TaskRun],
    millis: Option[Double],
    bytes: Double,
    queuedMillis: Double = 0,
    earlyMillis: Double = 0
)

/** From a stage's tasks to its lesson. It is arithmetic alone. */
final class Learn private (old: Lesson, treatment: Treatment, run: StageRun) {
  import Learn._

  private val tasks = onSoundHosts(run.tasks)
  private val total = tasks.map(_.millis).sum
  private val longest = tasks.maxBy(_.millis)
  private val others = tasks.filterNot(_.eq(longest))
  private val typical = Some(others).filter(_.nonEmpty).map(all => Runs.median(all.sortBy(_.millis)))
  private val elapsed = run.millis.map(_ - tasks.map(_.waited).max).map(math.max(_, longest.millis))

  private val added = math.max(0, treatment.addedMillis - run.queuedMillis)

  /** An executor's first tasks are all slow, whatever their rows. */
  private def isWarmUp: Boolean = typical.fold(longest.millis < MinMillisAlone) { usual =>
    longest.millis < MaxWarmUpMillis && longest.load < 1.5 * usual.load && longest.millis < 1.5 * others
      .map(_.millis)
      .max
  }

  /** AQE packs small partitions into a few tasks, which may take equally long although one holds a hot key. */
  private val stalls = treatment.cut.isEmpty && !isWarmUp &&
    longest.millis > math.max(MinMillis, Payoff.MinGain * total / treatment.slots) &&
    (treatment.hasSkew || typical.forall(longest.millis > 1.5 * _.millis))

  private val isLong = stalls || (treatment.cut.isDefined && elapsed.exists(_ + added > MinMillis))

  private val dearness: Double =
    if (treatment.movesWork) old.dearness
    else {
      // Starting a task takes time too, which the difference of two tasks leaves out.
      val millisOfLoad = (treatment.cut, typical) match {
        case (Some(work), _) => (total - StartMillis * tasks.size) / work.total
        case (_, Some(usual)) if longest.load >= 2 * usual.load =>
          (longest.millis - usual.millis) / (longest.load - usual.load)
        case _ => longest.millis / longest.load
      }
      val measured = math.min(millisOfLoad / Limits.MillisOfLoad, if (isLong) MaxDearness else old.dearness)
      // A cut may itself make rows cheaper, as it does for a sort. It must not undo its own reason.
      val isStillDear = treatment.cut.isDefined && old.dearness > 1 && measured > old.dearness / MinDearness
      if (measured >= MinDearness || isStillDear) math.max(measured, MinDearness) else 1
    }

  private def hidesWork: Boolean = stalls && (longest.load >= 2 * longest.read ||
    typical.fold(dearness > 1 && !treatment.hasSkew)(usual =>
      longest.millis / longest.read >= 1.5 * usual.millis / usual.read
    ))

  private def timing(millis: Double) = Timing(millis, run.bytes, treatment.largest, treatment.slots)

  /** The time of Spark's largest task is told by the pieces', which have more to do than it would have. */
  private def leastUncutMillis(work: Effort): Double =
    (total * work.largest / work.total + (if (treatment.movesWork) run.earlyMillis else 0)) / MaxWorkOfCut

  /**
   * An estimate stands in for what was never measured, but not after the first cut, whose jobs may have run on a cold JVM.
   * Unless the cut clearly beats that, the next run measures Spark's own plan.
   */
  private def plain: Option[Timing] = elapsed.fold(old.plain) { millis =>
    // An even day says nothing of what a cut saves.
    treatment.cut.fold(if (stalls || old.hasLost) Some(timing(millis)) else old.plain) { work =>
      old.plain
        .filter(_.isLike(timing(millis)))
        .orElse(old.cut.map(_ => timing(leastUncutMillis(work))))
    }
  }

  private def lesson: Lesson = {
    val isOfUse = treatment.cut.isDefined || (stalls && !old.hasLost)
    val hasCost = treatment.cut.isDefined || (treatment.hasLooked && stalls)
    if (old == Lesson() && !isLong || !isOfUse && old.idleRuns >= MaxIdleRuns) Lesson()
    else
      Lesson(
        dearness,
        old.hidesWork || hidesWork || treatment.hasCountedPairs,
        plain,
        elapsed.filter(_ => hasCost).map(millis => timing(millis + added)).orElse(old.cut),
        if (isOfUse) 0 else old.idleRuns + 1
      )
  }
}

object Learn {
  val MaxDearness: Double = 1e7

  /** Less may be a slow machine, on which the extension's own jobs are slow too. */
  private val MinDearness = 16.0

  /** A shorter task may only have waited for code to be compiled. */
  private val MinMillis = 2000.0
  private val MinMillisAlone = 5000
  private val MaxWarmUpMillis = 20000
  private val StartMillis = 50
  private val MaxWorkOfCut = 2.5

  /** Then it is forgotten, and so a cut that lost time is tried again. */
  private val MaxIdleRuns = 20

  def apply(old: Lesson, treatment: Treatment, run: StageRun): Lesson =
    if (run.tasks.isEmpty) old else new Learn(old, treatment, run).lesson

  /** A bad host slows even its best task. Its tasks are taken to be as much faster as that is slower than elsewhere. */
  private def onSoundHosts(tasks: IndexedSeq[TaskRun]): IndexedSeq[TaskRun] = {
    val best =
      tasks.groupBy(_.host).map { case (host, own) => host -> own.map(task => (task.millis + 1) / task.load).min }
    val usual = Runs.median(best.values.toVector.sorted)
    tasks.map { task =>
      val sound = if (best(task.host) > 2 * usual) task.millis * usual / best(task.host) else task.millis
      task.copy(millis = sound, waited = task.waited + task.millis - sound)
    }
  }
}

package unskew.history

import scala.collection.mutable

import org.apache.spark.scheduler._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric

import unskew.choose.Limits
import unskew.tasks.Markers
import unskew.{DriverLog, Guard}

/** Follows the tasks of stages that have been planned. It holds no plan, which would keep Spark from removing shuffles. */
final class Watch(log: DriverLog) extends SparkListener {
  private final class Planned(
      val markers: Set[Long],
      val sizes: Seq[SQLMetric],
      val from: Long,
      val ended: StageRun => Unit
  ) {
    val until: Long = System.currentTimeMillis
  }

  private final class Running(val isQuerys: Boolean) {
    var planned: Option[Planned] = None
    var (firstLaunch, hasRetried, taskMillis) = (Long.MaxValue, false, 0L)
    val tasks = Vector.newBuilder[TaskRun]
  }

  private val planned = mutable.Queue.empty[Planned]
  private val running = mutable.Map.empty[Int, Running]

  /** The extension's latest stages. */
  private var own = Vector.empty[Watch.OwnStage]

  /** `plan` runs in the place of `stage`, whose planning began at `from`. */
  def apply(stage: SparkPlan, plan: SparkPlan, from: Long)(ended: StageRun => Unit): Unit = planned.synchronized {
    if (planned.size == Watch.MaxPlanned) planned.dequeue()
    planned.enqueue(new Planned(Markers.of(plan).toSet, Markers.sizesOf(stage), from, ended))
  }

  override def onStageSubmitted(submitted: SparkListenerStageSubmitted): Unit = guarded {
    val stage = submitted.stageInfo
    if (stage.attemptNumber() == 0) running(stage.stageId) = new Running(Markers.isQuerys(stage))
  }

  override def onTaskEnd(end: SparkListenerTaskEnd): Unit = guarded {
    for (stage <- running.get(end.stageId)) {
      val task = end.taskInfo
      stage.firstLaunch = math.min(stage.firstLaunch, task.launchTime)
      stage.taskMillis += task.duration
      if (!task.successful || task.attemptNumber > 0) stage.hasRetried = true
      else if (
        stage.isQuerys && end.taskMetrics.shuffleReadMetrics.recordsRead + end.taskMetrics.inputMetrics.recordsRead > 0
      ) {
        if (stage.planned.isEmpty) stage.planned = claimedBy(task)
        if (stage.planned.isEmpty) running -= end.stageId else stage.tasks += runOf(end)
      }
    }
  }

  override def onStageCompleted(completed: SparkListenerStageCompleted): Unit = guarded {
    val info = completed.stageInfo
    val ended = running.remove(info.stageId)
    for (stage <- ended if !stage.isQuerys && stage.firstLaunch < Long.MaxValue; submitted <- info.submissionTime)
      own =
        own.takeRight(Watch.MaxPlanned) :+ Watch.OwnStage(submitted, stage.firstLaunch - submitted, stage.taskMillis)
    for (stage <- ended.filter(_ => info.failureReason.isEmpty); plan <- stage.planned) {
      val millis = info.completionTime.filterNot(_ => stage.hasRetried).map(end => (end - stage.firstLaunch).toDouble)
      val early = own.filter(each => plan.from <= each.submittedAt && each.submittedAt <= plan.until)
      val (queued, worked) = (early.map(_.queuedMillis).sum.toDouble, early.map(_.taskMillis).sum.toDouble)
      plan.ended(StageRun(stage.tasks.result(), millis, plan.sizes.map(_.value).sum.toDouble, queued, worked))
    }
  }

  private def guarded(work: => Unit): Unit = Guard(log, (), "a stage teaches it nothing")(work)

  /** Two stages may read one shuffle, so the plan with most of its leaves in this task is taken. */
  private def claimedBy(task: TaskInfo): Option[Planned] = planned.synchronized {
    val updated = task.accumulables.map(_.id).toSet
    val best =
      planned.filter(_.markers.exists(updated)).sortBy(plan => (-plan.markers.count(updated), plan.markers.size))
    best.headOption.flatMap(plan => planned.dequeueFirst(_.eq(plan)))
  }

  private def runOf(end: SparkListenerTaskEnd): TaskRun = {
    val (metrics, shuffle) = (end.taskMetrics, end.taskMetrics.shuffleReadMetrics)
    val waited = math.min(metrics.executorRunTime, metrics.jvmGCTime + shuffle.fetchWaitTime).toDouble
    val bytes = shuffle.totalBytesRead + Limits.FileRatio * metrics.inputMetrics.bytesRead
    val read =
      math.max(bytes, Limits.RowLoad * (shuffle.recordsRead + metrics.inputMetrics.recordsRead))
    val made = end.taskInfo.accumulables.filter(_.name.contains("number of output rows")).flatMap(_.update).collect {
      case rows: Long => Limits.RowLoad * rows
    }
    TaskRun(end.taskInfo.host, metrics.executorRunTime - waited, waited, read, made.foldLeft(read)(math.max))
  }
}

object Watch {
  private final case class OwnStage(submittedAt: Long, queuedMillis: Long, taskMillis: Long)

  /** Some never run, as when a query is only explained. */
  private val MaxPlanned = 256
}

package unskew

import java.util.concurrent.atomic.{AtomicInteger, AtomicLong}
import java.util.concurrent.{ConcurrentLinkedQueue, Semaphore}

import scala.collection.concurrent.TrieMap

import org.apache.spark.SparkContext
import org.apache.spark.scheduler.{
  SparkListener,
  SparkListenerJobStart,
  SparkListenerStageSubmitted,
  SparkListenerTaskEnd
}

/** The jobs of one query, and the most rows that a task reads from a shuffle and that such a task puts out. */
final class Load(context: SparkContext) extends SparkListener {
  val jobs: AtomicInteger = new AtomicInteger
  val read: AtomicLong = new AtomicLong
  val readInAll: AtomicLong = new AtomicLong
  val made: AtomicLong = new AtomicLong
  val failures: ConcurrentLinkedQueue[String] = new ConcurrentLinkedQueue
  private val marks = new Semaphore(0)
  private val sampling = TrieMap.empty[Int, Unit]

  def of(query: => Run): Run = {
    context.addSparkListener(this)
    try {
      awaitEvents()
      jobs.set(0)
      Seq(read, readInAll, made).foreach(_.set(0))
      val ran = query
      awaitEvents()
      ran
    } finally context.removeSparkListener(this)
  }

  override def onJobStart(job: SparkListenerJobStart): Unit =
    if (job.properties.getProperty("mark") == toString) marks.release() else jobs.incrementAndGet(): Unit

  /** A sample's tasks read a fixed number of rows, which only tables as small as these would notice. */
  override def onStageSubmitted(stage: SparkListenerStageSubmitted): Unit =
    if (stage.stageInfo.name.startsWith("unskew: sampling")) sampling.update(stage.stageInfo.stageId, ())

  override def onTaskEnd(task: SparkListenerTaskEnd): Unit = {
    if (task.taskInfo.failed) failures.add(task.reason.toString)
    if (!sampling.contains(task.stageId)) count(task)
  }

  private def count(task: SparkListenerTaskEnd): Unit = {
    val rows = Option(task.taskMetrics).fold(0L)(_.shuffleReadMetrics.recordsRead)
    readInAll.addAndGet(rows)
    read.accumulateAndGet(rows, math.max(_, _))
    for (metric <- task.taskInfo.accumulables if rows > 0 && metric.name.contains("number of output rows"))
      made.accumulateAndGet(metric.update.mkString.toLong, math.max(_, _))
  }

  /** Events come in order, so all earlier ones are in once a marked job's is. */
  private def awaitEvents(): Unit = {
    context.setLocalProperty("mark", toString)
    context.emptyRDD[Int].count()
    context.setLocalProperty("mark", null)
    marks.acquire()
  }
}

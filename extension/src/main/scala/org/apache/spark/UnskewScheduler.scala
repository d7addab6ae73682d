package org.apache.spark

import scala.concurrent.duration.Duration

import org.apache.spark.rdd.RDD
import org.apache.spark.shuffle.FetchFailedException
import org.apache.spark.util.ThreadUtils

/** What Spark's scheduler tells only to code in its own package. */
object UnskewScheduler {

  /** The size of each map task's block of a partition, or nothing where its output is lost. */
  def blockBytes(shuffle: ShuffleDependency[_, _, _], partition: Int): IndexedSeq[Option[Long]] = {
    tracker
      .shuffleStatuses(shuffle.shuffleId)
      .withMapStatuses(_.toVector.map(Option(_).map(_.getSizeForBlock(partition))))
  }

  def isWritten(shuffle: ShuffleDependency[_, _, _]): Boolean =
    tracker.getNumAvailableOutputs(shuffle.shuffleId) == shuffle.rdd.getNumPartitions

  /** Runs a shuffle's map tasks, and waits for them. */
  def write[K, V, C](shuffle: ShuffleDependency[K, V, C]): Unit = {
    val job = shuffle.rdd.context.submitMapStage(shuffle)
    try ThreadUtils.awaitReady(job, Duration.Inf).value.foreach(_.get)
    finally if (!job.isCompleted) job.cancel()
  }

  def preferredLocations(rdd: RDD[_], partition: Int): Seq[String] =
    rdd.context.getPreferredLocs(rdd, partition).map(_.toString)

  /** Whether a task throws this to tell the scheduler, and not the user. */
  def handles(error: Throwable): Boolean =
    error.isInstanceOf[FetchFailedException] || error.isInstanceOf[TaskKilledException]

  private def tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
}

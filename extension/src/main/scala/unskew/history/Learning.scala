package unskew.history

import scala.collection.mutable

import org.apache.hadoop.fs.Path
import org.apache.spark.SparkContext
import org.apache.spark.scheduler.{SparkListener, SparkListenerApplicationEnd}
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{FileSourceScanExec, SparkPlan}

import unskew.{DriverLog, Mode, Outcome, Settings}

/** One application's learning: it recalls a stage's lesson before the stage is planned, and renews it once that has run. */
final class Learning(context: SparkContext, log: DriverLog) extends SparkListener {
  private val watch = new Watch(log)
  private val histories = mutable.LinkedHashMap.empty[String, History]

  Seq(watch, this).foreach(context.addSparkListener)

  /** It starts to list the folder, if one is named. */
  def historyIn(folder: String): History = synchronized {
    def files = new LessonFiles(new Path(folder), context.hadoopConfiguration)
    if (histories.size == Learning.MaxFolders && !histories.contains(folder))
      histories.remove(histories.head._1).foreach(_.close())
    histories.getOrElseUpdate(folder, new History(if (folder.isEmpty) None else Some(new Folder(files, log))))
  }

  def recall(shape: => Long, settings: Settings): Lesson = settings.history.fold(Lesson())(historyIn(_).recall(shape))

  /** Has `balance` plan the stage with what is known of it. */
  def around(stage: SparkPlan, settings: Settings)(balance: Settings => Outcome): Outcome =
    settings.history.map(historyIn).flatMap(history => Shape.of(stage).map(history -> _)) match {
      case None => balance(settings)
      case Some((history, shape)) =>
        val (old, start) = (history.recall(shape), System.currentTimeMillis)
        val isFixing = settings.mode == Mode.Fix
        // To look for hidden work may take as long as the stage, and a run that only observes would never win that back.
        val outcome = balance(settings.taught(old.copy(hidesWork = old.hidesWork && isFixing)))
        val made = outcome.cuts.filter(_ => isFixing)
        val treatment = Treatment(
          settings.limits.slots,
          (System.currentTimeMillis - start).toDouble,
          outcome.sizes.largestShuffled,
          outcome.sizes.reads.map(outcome.sizes.of).exists(_.hasSkew),
          made.map(_.uncut).sortBy(_.largest).lastOption,
          made.exists(_.cure.passes.exists(_.moved > 0)),
          hasLooked = isFixing && old.urges && old.hidesWork,
          hasCountedPairs = outcome.cuts.exists(cut => cut.cutPartitions.exists(cut.loads.pairsOf(_) > 0))
        )
        stage.collectLeaves().collect { case scan: FileSourceScanExec => scan.setTagValue(Learning.Watched, ()) }
        watch(stage, outcome.plan, start) { run =>
          Some(Learn(old, treatment, run)).filter(_ != old).foreach(history.remember(shape, _))
        }
        outcome
    }

  override def onApplicationEnd(end: SparkListenerApplicationEnd): Unit =
    synchronized(histories.values.toList).foreach(_.close())
}

object Learning {
  private val MaxFolders = 8
  private val Watched = TreeNodeTag[Unit]("unskew.watched")

  def isWatched(scan: SparkPlan): Boolean = scan.getTagValue(Watched).isDefined
}

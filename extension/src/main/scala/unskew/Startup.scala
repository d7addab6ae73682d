package unskew

import org.apache.spark.ui.skew.SkewTab
import org.apache.spark.{SparkContext, UnskewEvents}

import unskew.history.Learning
import unskew.record.Loaded

/** What an application gets once, with its first session. A process runs one application at a time. */
object Startup {
  private var started: Option[(SparkContext, Learning)] = None

  def learning(context: SparkContext, log: DriverLog): Learning = synchronized {
    if (!started.exists(_._1.eq(context))) {
      val learning = new Learning(context, log)
      started = Some(context -> learning)
      UnskewEvents.post(context, Loaded())
      Settings.historyAtStart(context.getConf).foreach(learning.historyIn)
      Guard(log, (), "the Spark UI has no tab for it")(SkewTab.attachTo(context))
    }
    started.get._2
  }
}

package unskew

import scala.io.Source

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.SparkSessionExtensions

import unskew.record.RecordSkew
import unskew.walk.BalanceStage
import unskew.write.BalanceWrites

/** What `spark.sql.extensions=unskew.Extension` loads. */
final class Extension extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    val log = new DriverLog
    if (!SPARK_VERSION.startsWith(s"$builtFor.")) {
      log.warnOnce(s"does nothing: this jar is for Spark $builtFor, and this is Spark $SPARK_VERSION")
    } else {
      Guard(log, ())(Extension.install(extensions, log, BalanceStage))
    }
  }

  private def builtFor: String = {
    val source = Source.fromURL(getClass.getResource("spark-version"), "UTF-8")
    try source.mkString.trim
    finally source.close()
  }
}

object Extension {
  private[unskew] def install(extensions: SparkSessionExtensions, log: DriverLog, rule: StageRule): Unit = {
    extensions.injectOptimizerRule(_ => new NoticeInactivity(log))
    extensions.injectOptimizerRule(_ => new CachedPlans.Mark(log))
    extensions.injectQueryStageOptimizerRule(_ => new ProposeChanges(rule, log))
    extensions.injectQueryStageOptimizerRule(_ => new ReportChanges(rule, log))
    extensions.injectQueryStageOptimizerRule(_ => new ApplyChanges(BalanceWrites, log))
    extensions.injectQueryStageOptimizerRule(_ => new RecordSkew(log))
  }
}

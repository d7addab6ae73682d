package unskew

import java.util.concurrent.ConcurrentLinkedQueue
import java.util.concurrent.atomic.AtomicInteger

import org.apache.spark.UnreliableShuffle
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.{DataFrame, SparkSession}

import unskew.exec.ArrangeExec

final class RecordingLog extends DriverLog {
  private val lines = new ConcurrentLinkedQueue[String]

  val warnings: AtomicInteger = new AtomicInteger

  override def info(text: String): Unit = lines.add(text): Unit
  override def warn(text: String, cause: Option[Throwable]): Unit = {
    warnings.incrementAndGet()
    info(text + cause.fold("")(error => s": $error at ${error.getStackTrace.take(6).mkString(", ")}"))
  }

  def take(): List[String] = Iterator.continually(lines.poll()).takeWhile(_ != null).toList
}

/** What a query gave, and the plan that it ended with. */
final case class Run(rows: Seq[String], plan: SparkPlan) extends AdaptiveSparkPlanHelper {
  def isBalanced: Boolean = find(plan)(_.isInstanceOf[ArrangeExec]).isDefined
}

object Run {
  def apply(query: DataFrame): Run = Run(query.collect().map(_.toString).toSeq, query.queryExecution.executedPlan)
}

/** Real Spark with the extension, and thresholds so low that a few hundred rows are skewed. */
abstract class SparkSuite extends UntimedSuite {
  protected val log: RecordingLog = new RecordingLog
  protected def rule: (SparkPlan, Settings) => Outcome = BalanceStage(_, _)
  protected def settings: Map[String, String] = Map.empty

  protected lazy val spark: SparkSession = {
    val session =
      SparkSession.builder().withExtensions(Hooks.installRule(_, log, rule)).config(LocalSpark(settings)).getOrCreate()
    UnreliableShuffle.passForSparks(session.sessionState.conf)
    session
  }

  override def beforeEach(context: BeforeEach): Unit = log.take(): Unit
  override def afterAll(): Unit = spark.stop()

  protected def withSettings[T](changes: (String, String)*)(work: => T): T = {
    val before = changes.map { case (key, _) => key -> spark.conf.getAll.get(key) }
    changes.foreach { case (key, value) => spark.conf.set(key, value) }
    try work
    finally before.foreach { case (key, value) => value.fold(spark.conf.unset(key))(spark.conf.set(key, _)) }
  }

  protected def plainly(query: => DataFrame): Run = withSettings(Settings.ModeKey -> "off")(Run(query))
}

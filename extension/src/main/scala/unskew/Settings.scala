package unskew

import java.util.Locale

import scala.util.Try

import org.apache.spark.SparkConf
import org.apache.spark.sql.internal.SQLConf

import unskew.choose.Limits
import unskew.history.Lesson

/**
 * The extension's own settings and those of Spark that it follows, as they stand for one stage.
 *
 * @param history its folder, which is empty for memory alone. Nothing if it learns nothing
 */
final case class Settings(
    mode: Mode,
    looksForExplosions: Option[Boolean],
    writes: Writes,
    recordsValues: Boolean,
    limits: Limits,
    history: Option[String],
    lesson: Lesson = Lesson()
) {
  def taught(known: Lesson): Settings = copy(
    lesson = known,
    limits = limits.copy(dearness = known.dearness),
    looksForExplosions = looksForExplosions.orElse(Some(true).filter(_ => known.hidesWork))
  )
}

sealed trait Mode

object Mode {
  case object Fix extends Mode
  case object Observe extends Mode
  case object Off extends Mode
}

/** Which writes may get more files than Spark gives them. */
sealed trait Writes

object Writes {

  /** All but exports. */
  case object Auto extends Writes
  case object Always extends Writes
  case object Never extends Writes
}

object Settings {
  val ModeKey: String = "spark.unskew.mode"
  val ExplodingJoinsKey: String = "spark.unskew.explodingJoins"
  val WritesKey: String = "spark.unskew.writes"
  val RecordValuesKey: String = "spark.unskew.recordValues"
  val SlotsKey: String = "spark.unskew.slots"
  val HistoryKey: String = "spark.unskew.history"

  private val Modes = Seq[(String, Mode)]("fix" -> Mode.Fix, "observe" -> Mode.Observe, "off" -> Mode.Off)
  private val WritesChoices =
    Seq[(String, Writes)]("auto" -> Writes.Auto, "true" -> Writes.Always, "false" -> Writes.Never)

  def writes(conf: SQLConf): Writes = chosen(conf.getConfString, WritesKey, WritesChoices).getOrElse(Writes.Never)

  /** Nothing if the extension is off, or if a setting has a value that it does not take. */
  def active(conf: SQLConf, cluster: => Cluster, log: DriverLog): Option[Settings] = {
    def checked[T](key: String, takes: String, value: Option[T]): Option[T] = {
      if (value.isEmpty) log.warnOnce(s"does nothing: $key takes $takes, not '${conf.getConfString(key)}'")
      value
    }
    def choice[T](key: String, choices: (String, T)*): Option[T] =
      checked(key, choices.map(_._1).mkString(", "), chosen(conf.getConfString, key, choices))
    def namedSlots = Option(conf.getConfString(SlotsKey, null)).fold(Option(cluster.plannedSlots)) { text =>
      Try(text.trim.toInt).toOption.filter(_ > 0)
    }
    for {
      mode <- choice(ModeKey, Modes: _*)
      if mode != Mode.Off
      looks <- choice(ExplodingJoinsKey, "auto" -> None, "true" -> Some(true), "false" -> Some(false))
      writes <- choice(WritesKey, WritesChoices: _*)
      values <- choice(RecordValuesKey, "false" -> false, "true" -> true)
      slots <- checked(SlotsKey, "a number above 0", namedSlots)
    } yield Settings(
      mode,
      looks,
      writes,
      values,
      Limits(
        slots,
        cluster.taskMemory,
        conf.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES),
        conf.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE),
        Limits.skewFactorFrom(conf.getConf(SQLConf.SKEW_JOIN_SKEWED_PARTITION_FACTOR))
      ),
      historyIn(conf.getConfString)
    )
  }

  def isOff(conf: SQLConf): Boolean = isOffIn(conf.getConfString)

  /** The history that an application can begin to read before its first query. */
  def historyAtStart(conf: SparkConf): Option[String] = if (isOffIn(conf.get)) None else historyIn(conf.get)

  /** From a key and its default to its value. */
  private type Lookup = (String, String) => String

  private def isOffIn(lookup: Lookup): Boolean = chosen(lookup, ModeKey, Modes).contains(Mode.Off)

  private def historyIn(lookup: Lookup): Option[String] =
    Some(lookup(HistoryKey, "").trim).filterNot(_.matches("(?i)off|false|none"))

  /** The first choice is the default. */
  private def chosen[T](lookup: Lookup, key: String, choices: Seq[(String, T)]): Option[T] =
    choices.toMap.get(lookup(key, choices.head._1).trim.toLowerCase(Locale.ROOT))
}

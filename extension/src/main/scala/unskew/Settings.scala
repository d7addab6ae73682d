package unskew

import java.util.Locale

import org.apache.spark.sql.internal.SQLConf

/** The extension's own settings and those of Spark that it follows, as they stand for one stage. */
final case class Settings(
    mode: Mode,
    looksForExplosions: Option[Boolean],
    writes: Writes,
    recordsValues: Boolean,
    sizes: SizeLimits
)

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

/** In bytes of a shuffle's compressed blocks, as in Spark's settings. */
final case class SizeLimits(advisory: Long, skewThreshold: Long, skewFactor: Double)

object Settings {
  val ModeKey: String = "spark.unskew.mode"
  val ExplodingJoinsKey: String = "spark.unskew.explodingJoins"
  val WritesKey: String = "spark.unskew.writes"
  val RecordValuesKey: String = "spark.unskew.recordValues"

  private val WritesChoices =
    Seq[(String, Writes)]("auto" -> Writes.Auto, "true" -> Writes.Always, "false" -> Writes.Never)

  def writes(conf: SQLConf): Writes = chosen(conf, WritesKey, WritesChoices).getOrElse(Writes.Never)

  /** Nothing if the extension is off, or if a setting has a value that it does not take. */
  def active(conf: SQLConf, log: DriverLog): Option[Settings] = {
    def choice[T](key: String, choices: (String, T)*): Option[T] = {
      val value = chosen(conf, key, choices)
      if (value.isEmpty)
        log.warnOnce(s"does nothing: $key takes ${choices.map(_._1).mkString(", ")}, not '${conf.getConfString(key)}'")
      value
    }
    for {
      mode <- choice[Mode](ModeKey, "fix" -> Mode.Fix, "observe" -> Mode.Observe, "off" -> Mode.Off)
      if mode != Mode.Off
      looks <- choice(ExplodingJoinsKey, "auto" -> None, "true" -> Some(true), "false" -> Some(false))
      writes <- choice(WritesKey, WritesChoices: _*)
      values <- choice(RecordValuesKey, "false" -> false, "true" -> true)
    } yield Settings(
      mode,
      looks,
      writes,
      values,
      SizeLimits(
        conf.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES),
        conf.getConf(SQLConf.SKEW_JOIN_SKEWED_PARTITION_THRESHOLD),
        conf.getConf(SQLConf.SKEW_JOIN_SKEWED_PARTITION_FACTOR)
      )
    )
  }

  /** The first choice is the default. */
  private def chosen[T](conf: SQLConf, key: String, choices: Seq[(String, T)]): Option[T] =
    choices.toMap.get(conf.getConfString(key, choices.head._1).trim.toLowerCase(Locale.ROOT))
}

package unskew.record

import org.apache.spark.scheduler.SparkListenerEvent

/** A line of the event log, whose fields docs/extension.md describes. A reader without this class skips it. */
final case class SkewRecord(
    executionId: Long,
    shuffleId: Int,
    planId: Int,
    keys: Seq[String],
    types: Seq[String],
    partition: Option[Int],
    top: Seq[TopKey],
    outcome: String,
    reason: Option[String],
    version: Int = 1
) extends SparkListenerEvent

/** `values` is nothing if they are withheld, and one of them is nothing for NULL. */
final case class TopKey(values: Option[Seq[Option[String]]], share: Double)

package unskew.record

import org.apache.spark.UnskewEvents
import org.apache.spark.sql.catalyst.expressions.{BoundReference, Cast, Expression, UnsafeRow}
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{BinaryType, StringType}

import unskew._
import unskew.choose.Cutting
import unskew.tasks.ShuffleRead

/** Posts an event for each skewed partition that a stage reads, cured or not. */
final class RecordSkew(skews: Seq[Skew], settings: Settings) {
  def post(stage: SparkPlan): Unit = for {
    read <- readsOf(stage) if read.stage.getTagValue(RecordSkew.Recorded).isEmpty
    id <- RunningQuery.id(read.context)
    key <- keyOf(read)
  } {
    read.stage.setTagValue(RecordSkew.Recorded, ())
    recordsOf(read, key, id).foreach(UnskewEvents.post(read.context, _))
  }

  private def skewOf(read: ShuffleRead): Option[Skew] = skews.find(_.shuffle.eq(read.stage))

  private def keyOf(read: ShuffleRead): Option[Seq[Expression]] = read.stage.outputPartitioning match {
    case hash: HashPartitioning => Some(hash.expressions)
    case _ => skewOf(read).map(_ => Nil)
  }

  private def readsOf(plan: SparkPlan): Seq[ShuffleRead] = plan match {
    case ShuffleRead(read) => Seq(read)
    case _: AQEShuffleReadExec => Nil
    case _ => plan.children.flatMap(readsOf)
  }

  private def recordsOf(read: ShuffleRead, key: Seq[Expression], query: Long): Seq[SkewRecord] = {
    val skewed = new Cutting(read.layout, settings.sizes).skewed
    val found = skewOf(read)
    val isCured = found.exists(_.obstacle.isEmpty) && settings.mode == Mode.Fix

    def record(partition: Option[Int], top: Seq[(UnsafeRow, Double)]): SkewRecord = {
      val outcome = if (isCured) "cured" else if (partition.exists(read.layout.isSplit)) "split_by_aqe" else "left"
      val reason =
        found.fold("no rule serves what reads it")(_.obstacle.fold(s"${Settings.ModeKey} is observe")(_.text))
      SkewRecord(
        query,
        read.exchange.shuffleDependency.shuffleId,
        read.exchange.id,
        key.map(_.toString),
        key.map(_.dataType.catalogString),
        partition,
        top.map { case (row, share) => TopKey(valuesOf(row, key), math.rint(share * 1000) / 1000) },
        outcome,
        Some(reason).filter(_ => outcome == "left")
      )
    }
    // An exploding join has no large partition.
    if (skewed.isEmpty) found.map(_ => record(None, Nil)).toList
    else if (key.isEmpty) Seq(record(Some(0), Nil))
    else {
      val sample = new Sample(read, key, skewed, settings.sizes.advisory)
      skewed.take(RecordSkew.MaxRecords).map(number => record(Some(number), sample.topKeys.getOrElse(number, Nil)))
    }
  }

  private def valuesOf(row: UnsafeRow, key: Seq[Expression]): Option[Seq[Option[String]]] = {
    val texts = key.zipWithIndex.map { case (column, index) =>
      val value = BoundReference(index, column.dataType, nullable = true)
      Option(Cast(value, StringType, Some(SQLConf.get.sessionLocalTimeZone)).eval(row)).map(_.toString)
    }
    val isText = !key.exists(_.dataType == BinaryType) && texts.flatten.forall(_.length <= RecordSkew.MaxValueLength)
    Some(texts).filter(_ => texts.flatten.forall(_.isEmpty) || (settings.recordsValues && isText))
  }
}

object RecordSkew {
  private val MaxRecords = 100
  private val MaxValueLength = 200
  private val Recorded = TreeNodeTag[Unit]("unskew.recorded")
}

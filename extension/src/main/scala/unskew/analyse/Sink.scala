package unskew.analyse

import org.apache.spark.sql.catalyst.expressions.AttributeSet
import org.apache.spark.sql.connector.distributions.UnspecifiedDistribution
import org.apache.spark.sql.connector.write.{RequiresDistributionAndOrdering, Write}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.datasources.v2.V2ExistingTableWriteExec
import org.apache.spark.sql.execution.datasources.{InsertIntoHadoopFsRelationCommand, WriteFilesExec}

import unskew.analyse.Need._
import unskew.{Reason, RunningQuery, Writes}

/**
 * A writer.
 *
 * @param sortsBy the columns by which it sorts its input itself
 * @param takesCutRepartition whether the hot keys of the query's own repartition are for the extension to cut
 * @param keepsFiles whether rows that Spark writes to one file must stay in one
 */
final case class Sink(
    sortsBy: AttributeSet,
    takesCutRepartition: Boolean,
    keepsFiles: Boolean,
    isPartitioned: Boolean = false,
    isBucketed: Boolean = false
) {
  def needs: Seq[Requirement] =
    if (isBucketed) Seq(WholeTasks.or(Reason.Bucketed))
    else if (keepsFiles) Seq((if (isPartitioned) WholeTasks else OneTask).or(Reason.OneFile))
    else Nil
}

object Sink {
  def isIn(stage: SparkPlan): Boolean = stage.isInstanceOf[DataWritingCommandExec]

  /** The one that the query's last stage ends in, if it is known. */
  def of(stage: SparkPlan, writes: Writes, isCalledBy: String => Boolean): Option[Sink] = {
    def sink(sortsBy: AttributeSet, isExport: Boolean) =
      Sink(sortsBy, writes != Writes.Never, keepsFiles = writes == Writes.Never || (isExport && writes == Writes.Auto))

    (stage, RunningQuery.plan(stage.session.sparkContext)) match {
      case (DataWritingCommandExec(command, files: WriteFilesExec), _) =>
        val isExport = command match {
          case _ if files.fileFormat.isInstanceOf[ParquetFileFormat] || files.fileFormat.isInstanceOf[OrcFileFormat] =>
            false
          // A new table enters the catalog after its files are written.
          case insert: InsertIntoHadoopFsRelationCommand =>
            insert.catalogTable.isEmpty && !isCalledBy("CreateDataSourceTableAsSelectCommand")
          case _ => !command.nodeName.startsWith("InsertIntoHiveTable")
        }
        val layout = sink(AttributeSet(files.partitionColumns), isExport)
        Some(layout.copy(isPartitioned = files.partitionColumns.nonEmpty, isBucketed = files.bucketSpec.isDefined))
      // Delta runs the query's plan from a writer of its own, which no plan shows.
      case _ if isCalledBy("delta.files.DeltaFileFormatWriter") => Some(sink(AttributeSet.empty, isExport = false))
      case (_, Some(query: V2ExistingTableWriteExec)) =>
        val name = query.write.getClass.getName
        val isIceberg = name.startsWith("org.apache.iceberg.")
        val known = sink(sortsBy(query.write, stage), isExport = !isIceberg && !name.contains(".noop."))
        Some(known.copy(takesCutRepartition = known.takesCutRepartition && isIceberg && !asksForShuffle(query.write)))
      case _ => None
    }
  }

  private def sortsBy(write: Write, stage: SparkPlan): AttributeSet = write match {
    case needs: RequiresDistributionAndOrdering =>
      val names = needs.requiredOrdering.flatMap(_.references).map(_.fieldNames.head).toSet
      stage.outputSet.filter(column => names(column.name))
    case _ => AttributeSet.empty
  }

  private def asksForShuffle(write: Write): Boolean = write match {
    case needs: RequiresDistributionAndOrdering => !needs.requiredDistribution.isInstanceOf[UnspecifiedDistribution]
    case _ => false
  }
}

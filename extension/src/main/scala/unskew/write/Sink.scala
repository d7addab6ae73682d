package unskew.write

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.connector.distributions.UnspecifiedDistribution
import org.apache.spark.sql.connector.write.{RequiresDistributionAndOrdering, Write}
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.datasources.v2.V2ExistingTableWriteExec
import org.apache.spark.sql.execution.exchange.Exchange
import org.apache.spark.sql.execution.{SQLExecution, SparkPlan}

/**
 * A writer that takes its rows in any tasks, unless it is bucketed.
 *
 * @param input what it reads, within the stage
 * @param sortsBy the columns by which it sorts its input itself
 */
final case class Sink(input: SparkPlan, sortsBy: Seq[Attribute], isBucketed: Boolean)

object Sink {

  /** The one that the stage ends in. */
  def of(stage: SparkPlan): Option[Sink] = stage match {
    case DataWritingCommandExec(_, files: WriteFilesExec) =>
      Some(Sink(files.child, files.partitionColumns, files.bucketSpec.isDefined))
    case _ =>
      runningQuery(stage).flatMap {
        case query if isCalledByDelta && isLastStage(stage, query) => Some(Sink(stage, Nil, isBucketed = false))
        case write: V2ExistingTableWriteExec if isLastStage(stage, write.query) => ofIceberg(stage, write.write)
        case _ => None
      }
  }

  /** Unless Iceberg asks for no distribution, the shuffle is its own. */
  private def ofIceberg(stage: SparkPlan, write: Write): Option[Sink] = write match {
    case needs: RequiresDistributionAndOrdering
        if write.getClass.getName.startsWith("org.apache.iceberg.") &&
          needs.requiredDistribution.isInstanceOf[UnspecifiedDistribution] =>
      val sortsBy = needs.requiredOrdering.flatMap(_.references).map(_.fieldNames.head).toSet
      Some(Sink(stage, stage.output.filter(column => sortsBy(column.name)), isBucketed = false))
    case _ => None
  }

  /** Delta runs the query's plan from a writer of its own, which no plan shows. */
  private def isCalledByDelta: Boolean = Thread.currentThread.getStackTrace.exists { frame =>
    frame.getClassName.startsWith("org.apache.spark.sql.delta.files.DeltaFileFormatWriter")
  }

  private def runningQuery(stage: SparkPlan): Option[SparkPlan] = {
    val id = Option(stage.session.sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY))
    id.flatMap(number => Option(SQLExecution.getQueryExecution(number.toLong))).map(_.executedPlan)
  }

  /** Not an earlier stage, nor the last one of a cached plan or a subquery, which others may read. */
  private def isLastStage(stage: SparkPlan, query: SparkPlan): Boolean = query match {
    case adaptive: AdaptiveSparkPlanExec =>
      val inputs = adaptive.executedPlan.collectLeaves()
      !adaptive.executedPlan.exists(_.isInstanceOf[Exchange]) &&
      stage.collectLeaves().forall(leaf => inputs.exists(_.eq(leaf)))
    case _ => false
  }
}

package unskew.build

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AdaptiveSparkPlanExec, QueryStageExec}
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec
import org.apache.spark.sql.execution.window.WindowExec

import unskew.Writes
import unskew.analyse.{Destination, Need, Route}
import unskew.exec.{BalancedExec, Before, RejoinExec}
import unskew.probe.Store

/** A cache holds pieces, and its readers come later. One that needs Spark's own tasks is given them. */
object CutCaches {
  def rejoined(stage: SparkPlan, writes: Writes): SparkPlan =
    if (!stage.exists(cutCacheOf(_).isDefined)) stage
    else {
      val tasks = for {
        route <- Route.all(stage, Destination.of(stage, writes))
        before <- cutCacheOf(route.source) if needsTasks(route, before)
      } yield route.source -> Store.ranges(before.pieces)
      stage.transformUp(Function.unlift { plan =>
        tasks.collectFirst { case (cache, ranges) if cache.eq(plan) => RejoinExec(ranges, cache) }
      })
    }

  /** `spark_partition_id()` asks how the cache is laid out, and is told. Another cache would not know of the pieces. */
  private def needsTasks(route: Route, before: Before): Boolean =
    route.destination == Destination.Cache ||
      route.unmet(wasOneTask = false, before.plan.exists(_.isInstanceOf[WindowExec])).exists(_.need != Need.TaskNumbers)

  private def cutCacheOf(leaf: SparkPlan): Option[Before] = leaf match {
    case stage: QueryStageExec =>
      Some(stage.plan).collect { case scan: InMemoryTableScanExec => scan.relation.cachedPlan }.flatMap(beforeOf)
    case _ => None
  }

  private def beforeOf(cached: SparkPlan): Option[Before] = cached match {
    case balanced: BalancedExec => Some(balanced.before)
    case adaptive: AdaptiveSparkPlanExec => beforeOf(adaptive.executedPlan)
    case result: QueryStageExec if result.nodeName == "ResultQueryStage" => beforeOf(result.plan)
    case _ => if (cached.children.size == 1) beforeOf(cached.children.head) else None
  }
}

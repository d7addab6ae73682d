package unskew.build

import java.util.concurrent.{ExecutionException, Executors}

import org.apache.spark.sql.execution.{SQLExecution, SparkPlan}

/** Builds independent operators at once, so that the slots need not wait for one's passes before the other's begin. */
object SideBySide {

  /** Each gets a thread that runs jobs as this one does: in its query, its job group and its pool. */
  def apply[T](plans: Seq[SparkPlan])(build: SparkPlan => T): Seq[T] =
    if (plans.size < 2) plans.map(build)
    else {
      val threads = Executors.newFixedThreadPool(math.min(plans.size, MaxThreads))
      try plans.toList.map(plan => SQLExecution.withThreadLocalCaptured(plan.session, threads)(build(plan))).map(_.get)
      catch { case failed: ExecutionException => throw failed.getCause }
      finally threads.shutdownNow(): Unit
    }

  private val MaxThreads = 16
}

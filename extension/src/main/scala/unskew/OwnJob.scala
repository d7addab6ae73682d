package unskew

import org.apache.spark.SparkContext

/** Names the jobs and stages that the extension adds, so that neither the UI's reader nor `unskew diagnose` takes them for the query's. */
object OwnJob {
  private val CallSite = "callSite.short"

  def apply[T](context: SparkContext, purpose: String)(run: => T): T = {
    val before = context.getLocalProperty(CallSite)
    context.setLocalProperty(CallSite, s"unskew: $purpose")
    try run
    finally context.setLocalProperty(CallSite, before)
  }
}

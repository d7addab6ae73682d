package org.apache.spark

import scala.collection.mutable

import org.apache.spark.scheduler.SparkListenerEvent
import org.apache.spark.util.JsonProtocol

/** Only code in Spark's own package can reach its listeners. */
object UnskewEvents {
  private val MaxKept = 10000
  private val kept = mutable.WeakHashMap.empty[SparkContext, Vector[SparkListenerEvent]]

  def post(context: SparkContext, event: SparkListenerEvent): Unit = {
    synchronized(kept(context) = kept.getOrElse(context, Vector.empty).takeRight(MaxKept - 1) :+ event)
    context.listenerBus.post(event)
  }

  /** The latest events, as lines of an event log. The Python package calls this, since no UI serves them. */
  def recent(context: SparkContext): String =
    synchronized(kept.getOrElse(context, Vector.empty)).map(JsonProtocol.sparkEventToJsonString(_) + "\n").mkString
}

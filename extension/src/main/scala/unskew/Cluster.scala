package unskew

import org.apache.spark.{SparkConf, SparkContext, UnskewScheduler}

/**
 * What an application runs on.
 *
 * @param slots those of its `executors` that are alive now
 * @param heapBytes of each executor
 */
final case class Cluster(conf: SparkConf, executors: Int, slots: Int, heapBytes: Long) {
  private val isLocal = conf.get("spark.master").matches("local(\\[.*)?")

  private val taskCores = conf.getDouble("spark.task.cpus", 1)

  private val slotsOfExecutor: Int = {
    val named = (conf.getInt("spark.executor.cores", 1) / taskCores).toInt
    math.max(1, if (executors > 0 && slots > 0) slots / executors else named)
  }

  /** After a stage of one task, dynamic allocation may have let nearly all executors go. */
  def plannedSlots: Int = {
    val wanted =
      if (isLocal) 0L
      else if (!conf.getBoolean("spark.dynamicAllocation.enabled", defaultValue = false))
        conf.getLong("spark.executor.instances", 0) * slotsOfExecutor
      else
        conf
          .getOption("spark.dynamicAllocation.maxExecutors")
          .map(_.trim.toLong)
          .filter(_ < Int.MaxValue)
          .fold(Cluster.UnlimitedSlots)(_ * slotsOfExecutor)
    val allowed = (conf.getInt("spark.cores.max", Int.MaxValue) / taskCores).toInt.toLong
    Seq(1L, slots.toLong, math.min(wanted, allowed)).max.toInt
  }

  /** As Spark's unified memory manager deals it out. */
  def taskMemory: Long = {
    val memory =
      if (conf.getBoolean("spark.memory.offHeap.enabled", defaultValue = false))
        conf.getSizeAsBytes("spark.memory.offHeap.size", 0).toDouble
      else (heapBytes - Cluster.ReservedBytes) * conf.getDouble("spark.memory.fraction", 0.6)
    (memory / slotsOfExecutor).toLong
  }
}

object Cluster {
  private val UnlimitedSlots = 1024L
  private val ReservedBytes = 300L << 20

  def of(context: SparkContext): Cluster = {
    val (executors, heapBytes) =
      if (context.isLocal) (1, Runtime.getRuntime.maxMemory) else UnskewScheduler.executorsAndHeap(context)
    Cluster(context.getConf, executors, UnskewScheduler.slots(context), heapBytes)
  }
}

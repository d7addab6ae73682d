package unskew

import org.apache.spark.sql.execution.CoalescedPartitionSpec

import unskew.choose.{Layout, Limits}

/** Sizes that no shuffle has written. */
object MadeUp {
  val MiB: Long = 1L << 20

  def defaults(slots: Int): Limits = Limits(slots, 1024 * MiB, advisory = 64 * MiB, smallestPiece = MiB, skewFactor = 2)

  /** 200 partitions of `cold` MiB, but for the first, which have `hot`. Each has a task, and even blocks. */
  def layout(hot: Seq[Double], cold: Double, maps: Int = 100, bytesOfRow: Double = 20): Layout = {
    val bytes = hot.padTo(200, cold).map(size => (size * MiB).toLong).toVector
    val specs = bytes.indices.map(partition => CoalescedPartitionSpec(partition, partition + 1, bytes(partition)))
    val rows = (bytes.sum / bytesOfRow).toLong
    Layout(bytes, maps, partition => Array.fill(maps)(bytes(partition) / maps), specs, rows, 2 * bytes.sum)
  }
}

package unskew.probe

import java.io.ByteArrayOutputStream
import java.nio.ByteBuffer

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.unsafe.Platform
import org.apache.spark.{Partition, SparkContext, TaskContext}

import unskew.exec.PassExec

/** Rows that the driver keeps, as it does a broadcast's, so that no loss of an executor makes Spark compute them again. */
object Kept {
  private val MaxBytes = 32 << 20

  /** Nothing if they are too many. */
  def apply(rows: SparkPlan): Option[SparkPlan] = {
    val input = OwnJob.rowsOf(rows)
    val limit = MaxBytes / input.getNumPartitions
    val packed = OwnJob.collect("keeping a join's other side", input)((_, own) => pack(own, limit))
    if (packed.contains(None)) None
    else {
      val kept = packed.flatten.map(input.context.broadcast(_))
      Some(PassExec(PassExec.Kept, rows.output, new KeptRDD(input.context, kept, rows.output.size)))
    }
  }

  /** Each row's length, and its bytes. */
  private def pack(rows: Iterator[InternalRow], limit: Int): Option[Array[Byte]] = {
    val out = new ByteArrayOutputStream
    while (out.size <= limit && rows.hasNext) {
      val bytes = rows.next().asInstanceOf[UnsafeRow].getBytes
      out.write(ByteBuffer.allocate(8).putLong(bytes.length.toLong).array)
      out.write(bytes)
    }
    if (out.size <= limit) Some(out.toByteArray) else None
  }
}

private final case class KeptPartition(index: Int) extends Partition

private final class KeptRDD(context: SparkContext, kept: IndexedSeq[Broadcast[Array[Byte]]], columns: Int)
    extends RDD[InternalRow](context, Nil) {
  override protected def getPartitions: Array[Partition] = Array.tabulate(kept.size)(KeptPartition)

  override def compute(split: Partition, task: TaskContext): Iterator[InternalRow] = new Iterator[InternalRow] {
    private val bytes = ByteBuffer.wrap(kept(split.index).value)
    private val row = new UnsafeRow(columns)
    private var offset = 0

    override def hasNext: Boolean = offset < bytes.capacity

    override def next(): InternalRow = {
      val length = bytes.getLong(offset).toInt
      row.pointTo(bytes.array, Platform.BYTE_ARRAY_OFFSET.toLong + offset + 8, length)
      offset += 8 + length
      row
    }
  }
}

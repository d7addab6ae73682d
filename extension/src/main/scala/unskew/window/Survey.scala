package unskew.window

import java.util.SplittableRandom

import scala.collection.mutable

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Literal, UnsafeRow}

import unskew.probe.OwnJob

/** Of one piece: its bytes, the positions of some rows drawn evenly from all, and the magnitudes of what is summed. */
final case class Survey(bytes: Long, sample: Seq[UnsafeRow], magnitudes: Seq[Double]) {
  def weighted: Seq[(UnsafeRow, Double)] = sample.map(_ -> bytes.toDouble / sample.size)
}

object Survey {
  private val SampledRows = 20000
  private val LeastOfPiece = 20

  def of(pieces: RDD[InternalRow], columns: Seq[Attribute], positions: Positions, sums: Seq[Total]): Seq[Survey] = {
    val fold = new Fold(sums.map(_.magnitude) :+ Total.sum(Literal(1L)), columns)
    val (count, size) = (sums.size, math.max(LeastOfPiece, SampledRows / pieces.getNumPartitions))
    OwnJob.collect("sampling a window's order", pieces) { (piece, rows) =>
      val reservoir = new Reservoir(size, positions.inPiece(piece), new SplittableRandom(piece.toLong))
      val totals = fold(rows.map(reservoir.offer))
      val magnitudes = (0 until count).map(index => if (totals.isNullAt(index)) 0.0 else totals.getDouble(index))
      Survey(reservoir.bytes, reservoir.kept.toVector, magnitudes)
    }
  }

  private final class Reservoir(size: Int, positionOf: InternalRow => UnsafeRow, random: SplittableRandom) {
    val kept: mutable.Buffer[UnsafeRow] = mutable.ArrayBuffer.empty
    var bytes: Long = 0L
    private var seen = 0L

    def offer(row: InternalRow): InternalRow = {
      seen += 1
      bytes += row.asInstanceOf[UnsafeRow].getSizeInBytes
      if (kept.size < size) kept += positionOf(row).copy()
      else {
        val slot = random.nextLong(seen)
        if (slot < size) kept(slot.toInt) = positionOf(row).copy()
      }
      row
    }
  }
}

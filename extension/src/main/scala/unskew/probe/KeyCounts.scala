package unskew.probe

import scala.collection.mutable

/** Counts of keys by their hashes, in bounded memory. */
object KeyCounts {
  val MinRepeats: Int = 16
  private val MaxCounted = 1 << 18

  /** The pairs that the counted keys make with a stream of keys, and each side's rows of the key that makes most. */
  final case class Product(pairs: Double, countedRows: Long, streamedRows: Long)

  /** All the rows of a block, and at most those of its frequent keys. */
  final case class Census(rows: Long, frequent: Map[Long, Long]) {
    def rowsOf(keys: Set[Long]): Long = keys.iterator.flatMap(frequent.get).sum
  }

  def census(keys: Iterator[Long], limit: Int): Census = {
    var rows = 0L
    val counts = frequent(keys.map { key => rows += 1; key }, limit)
    Census(rows, counts)
  }

  /** The keys that have more than so many rows in these blocks. */
  def above(blocks: Seq[Census], rows: Double): Set[Long] =
    blocks.flatMap(_.frequent).groupBy(_._1).filter(_._2.map(_._2).sum > rows).keySet

  /** The `limit` most frequent keys. A full table takes one off every count (Misra and Gries, 1982). */
  def frequent(keys: Iterator[Long], limit: Int, capacity: Int = MaxCounted): Map[Long, Long] = {
    var counts = mutable.LongMap.empty[Long]
    for (key <- keys) {
      counts(key) = counts.getOrElse(key, 0L) + 1
      if (counts.size > capacity) counts = counts.filter(_._2 > 1).mapValuesNow(_ - 1)
    }
    counts.iterator.filter(_._2 >= MinRepeats).toVector.sortBy(-_._2).take(limit).toMap
  }

  def product(counted: Map[Long, Long], keys: Iterator[Long]): Product = {
    val streamed = mutable.LongMap(counted.keys.map(_ -> 0L).toSeq: _*)
    for (key <- keys if streamed.contains(key)) streamed(key) += 1
    val products = counted.toSeq.map { case (key, rows) =>
      Product(rows.toDouble * streamed(key), rows, streamed(key))
    }
    products.maxBy(_.pairs).copy(pairs = products.map(_.pairs).sum)
  }
}

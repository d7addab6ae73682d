package unskew.probe

import scala.collection.mutable

/** Counts of keys by their hashes, in bounded memory. */
object KeyCounts {
  private val MinRepeats = 16
  private val MaxCounted = 1 << 18

  /** The pairs that the counted keys make with a stream of keys, and each side's rows of the key that makes most. */
  final case class Product(pairs: Double, countedRows: Long, streamedRows: Long)

  /** All the rows of a block, and at most those of its frequent keys. */
  final case class Census(rows: Long, frequent: Map[Int, Long]) {
    def rowsOf(keys: Set[Int]): Long = keys.iterator.flatMap(frequent.get).sum
  }

  def census(keys: Iterator[Int], limit: Int): Census = {
    var rows = 0L
    val counts = frequent(keys.map { key => rows += 1; key }, limit)
    Census(rows, counts)
  }

  /** The keys that have more than this share of the blocks' rows. */
  def above(blocks: Seq[Census], share: Double): Set[Int] = {
    val least = share * blocks.map(_.rows).sum
    blocks.flatMap(_.frequent).groupBy(_._1).filter(_._2.map(_._2).sum > least).keySet
  }

  /** The `limit` most frequent keys. A full table takes one off every count (Misra and Gries, 1982). */
  def frequent(keys: Iterator[Int], limit: Int, capacity: Int = MaxCounted): Map[Int, Long] = {
    var counts = mutable.LongMap.empty[Long]
    for (key <- keys) {
      counts(key.toLong) = counts.getOrElse(key.toLong, 0L) + 1
      if (counts.size > capacity) counts = counts.filter(_._2 > 1).mapValuesNow(_ - 1)
    }
    val repeated = counts.iterator.collect { case (key, count) if count >= MinRepeats => key.toInt -> count }
    repeated.toVector.sortBy(-_._2).take(limit).toMap
  }

  def product(counted: Map[Int, Long], keys: Iterator[Int]): Product = {
    val streamed = mutable.LongMap(counted.keys.map(_.toLong -> 0L).toSeq: _*)
    for (key <- keys if streamed.contains(key.toLong)) streamed(key.toLong) += 1
    val products = counted.toSeq.map { case (key, rows) =>
      Product(rows.toDouble * streamed(key.toLong), rows, streamed(key.toLong))
    }
    products.maxBy(_.pairs).copy(pairs = products.map(_.pairs).sum)
  }
}

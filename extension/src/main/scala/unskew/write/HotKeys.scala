package unskew.write

import org.apache.spark.sql.catalyst.expressions.{Expression, Not}
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning
import org.apache.spark.sql.execution.{FilterExec, ShufflePartitionSpec}

import unskew.build.ReadPieces
import unskew.choose.{Cut, Piece}
import unskew.exec.IsAmongHashes
import unskew.probe.{KeyCounts, OwnJob, Reread, Store}
import unskew.tasks.{Partitions, Pieces}
import unskew.{Reason, Refusal}

/**
 * A small key may share a partition with a hot one, and cutting by blocks would give it a file for each piece. So one
 * job counts the keys of the tasks that are to be cut. If the small keys' rows lie in several pieces, a first pass
 * gathers them for one more task.
 */
final class HotKeys(cut: Cut, key: HashPartitioning, hotBytes: Long) {
  private val (read, pieces) = (cut.input.read, cut.pieces)
  private val MaxKeysOfBlock = 256

  /** The shuffle's own hash, which is as stable as a row's partition is. */
  private val hash: Expression = HashPartitioning(key.expressions, Int.MaxValue).partitionIdExpression

  private val counts: Map[ShufflePartitionSpec, KeyCounts.Census] = {
    val (specs, limit) = (pieces.filter(_.size > 1).flatten.flatMap(_.specs).distinct, MaxKeysOfBlock)
    val counted = OwnJob.collect("counting the keys of a write", read.keysOf(Seq(hash), specs)) { (_, keys) =>
      KeyCounts.census(keys.map(_.getInt(0).toLong), limit)
    }
    specs.zip(counted).toMap
  }

  private val hotOfTask: IndexedSeq[Set[Long]] = pieces.indices.map { task =>
    val blocks = pieces(task).flatMap(_.specs).distinct.flatMap(counts.get)
    KeyCounts.above(blocks, hotBytes * read.layout.rowsPerByte)
  }

  def result: Pieces = {
    val hot = pieces.indices.map(task =>
      if (hotOfTask(task).isEmpty) Seq(Piece(Seq(read.layout.specs(task)))) else pieces(task)
    )
    val all = ReadPieces(cut.input, hot)
    if (!all.isCut) throw new Refusal(Reason.NoHotKey)
    // If a retry may give other rows, any piece may then have small keys.
    val isCertain = cut.input.retries(cut.input.source).hasSameRows
    val mixed =
      all.tasks.filter(task => all.isCut(task) && (!isCertain || pieces(task).count(hasColdRows(_, task)) > 1))
    if (mixed.isEmpty) all else withColdRowsGathered(all, mixed)
  }

  private def hasColdRows(piece: Piece, task: Int): Boolean =
    piece.specs.map(counts).exists(block => block.rowsOf(hotOfTask(task)) < block.rows)

  private def withColdRowsGathered(all: Pieces, mixed: IndexedSeq[Int]): Pieces = {
    val isHot = IsAmongHashes(hash, mixed.flatMap(hotOfTask).map(_.toInt).toSet)
    val ranges = Store.ranges(mixed.map(all.counts))
    val rows = Reread.hidden(Partitions.inAnyOrder(mixed.flatMap(all.of)))
    val hot = Partitions.of(FilterExec(isHot, rows), ranges.last.end)
    val cold = Store(FilterExec(Not(isHot), rows)).partitions(ranges)
    val partitionsOf = mixed.indices.map(index => mixed(index) -> (ranges(index).map(hot) :+ cold(index))).toMap
    Pieces.arranged(all.plan, all.tasks.map(task => partitionsOf.getOrElse(task, all.of(task))))
  }
}

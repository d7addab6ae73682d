package unskew.build

import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec

import unskew.analyse.Input
import unskew.choose.Piece
import unskew.exec.{Sieve, SieveExec}
import unskew.probe.{Reread, Store}
import unskew.tasks.{Partition, Partitions, Pieces}

/** Reads a shuffle in the pieces that were chosen for each of its tasks. */
object ReadPieces {
  def apply(input: Input, pieces: IndexedSeq[Seq[Piece]]): Pieces = {
    val all = pieces.flatten
    val reader = AQEShuffleReadExec(input.read.stage, all.flatMap(_.specs))
    val blocks =
      if (all.forall(_.specs.size == 1)) reader
      else Partitions.arrange(reader, Store.ranges(all.map(_.specs.size)).map(_.map(new Partition(reader, _))))

    // The pieces that sieve a block add up only if all of them see the same rows.
    val shared = all.indices.filter(all(_).sieve != Sieve.All).map(piece => piece -> (piece - all(piece).sieve.index))
    val plan = input.sieveColumns.filter(_ => shared.nonEmpty).fold(blocks) { columns =>
      SieveExec(columns, all.map(_.sieve), Reread.checking(blocks, columns, shared.toMap))
    }
    new Pieces(plan, pieces.map(_.size))
  }
}

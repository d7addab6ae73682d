package unskew.build

import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec

import unskew.analyse.Input
import unskew.choose.Slice
import unskew.exec.{Share, SieveExec}
import unskew.probe.{Reread, Store}
import unskew.tasks.{Part, Parts, Pieces}

/** The pieces of a shuffle, from the slices of each of its tasks. */
object ReadSlices {
  def apply(input: Input, slices: IndexedSeq[Seq[Slice]]): Pieces = {
    val all = slices.flatten
    val reader = AQEShuffleReadExec(input.read.stage, all.flatMap(_.specs))
    val blocks =
      if (all.forall(_.specs.size == 1)) reader
      else Parts.arrange(reader, Store.ranges(all.map(_.specs.size)).map(_.map(new Part(reader, _))))

    // The shares of a block add up only if all of them see the same rows.
    val shared = all.indices.filter(all(_).share != Share.All).map(piece => piece -> (piece - all(piece).share.index))
    val plan = input.sieveColumns.filter(_ => shared.nonEmpty).fold(blocks) { columns =>
      SieveExec(columns, all.map(_.share), Reread.checking(blocks, columns, shared.toMap))
    }
    new Pieces(plan, slices.map(_.size))
  }
}

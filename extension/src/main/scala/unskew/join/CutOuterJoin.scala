package unskew.join

import org.apache.spark.sql.catalyst.plans.LeftAnti

import unskew.probe.Store
import unskew.tasks.{Partitions, Pieces}

/**
 * A left, right or full join. In each task one side is cut, and the other is its partner.
 *
 * A partner whose unmatched rows are kept cannot simply be given to every piece: a row would come out as unmatched
 * wherever its match is in another piece. So a first pass finds the partners that each piece matches, and each piece is
 * given just those. One more task gets the partners that no piece matched:
 * {{{
 * pieces    partners     tasks of the join
 * a a b     a b c        (a a b | a b)
 * a a                    (a a   | a  )
 *                        (      | c  )
 * }}}
 */
object CutOuterJoin {
  def apply(cut: CutJoin): Pieces = {
    val hot = cut.tasks.filter(task => cut.left.isCut(task) || cut.right.isCut(task))
    val sides = hot.groupBy(sideToCut(cut, _)).flatMap { case (side, tasks) => piecesOf(cut, side, tasks) }
    cut.joined(cut.tasks.map(task => sides.getOrElse(task, cut.uncut(task))))
  }

  /** The one with more pieces or, if they have as many, the one that needs no first pass. */
  private def sideToCut(cut: CutJoin, task: Int): Side =
    Side.Both.maxBy(side => (cut.pieces(side).counts(task), !cut.join.keepsUnmatched(side.other)))

  private def piecesOf(cut: CutJoin, side: Side, tasks: Seq[Int]): Seq[(Int, Seq[Sides])] = {
    val (cutPartners, wholePartners) = tasks.partition(cut.pieces(side.other).isCut)
    val whole = cut.shared(side.other, wholePartners)
    val candidates = whole.map { case (task, partitions) => task -> partitions.head } ++
      cut.gathered(side.other, cutPartners, isShared = true)
    if (!cut.join.needsFirstPass(side)) {
      tasks.map(task =>
        task -> cut.pieces(side).of(task).map(piece => Sides.of(side, Some(piece), Some(candidates(task))))
      )
    } else {
      val matching = new Matching(cut.join)
      val (pieces, partners) = (cut.matchable(side, tasks), whole ++ cut.matchable(side.other, cutPartners))
      val pairs = tasks.flatMap(task => pieces(task).map(candidates(task) -> _))
      val store = Store(matching.matched(side.other, pairs))
      val matchedBy = Partitions.of(store.each, pairs.size)
      val pairsOf = tasks.zip(Store.ranges(tasks.map(pieces(_).size))).toMap

      val allPartners = tasks.flatMap(partners)
      val matchedByAny = store.read(tasks.flatMap(task => partners(task).map(_ => pairsOf(task))))
      val rest = matching.lookUp(LeftAnti, side.other, Partitions.inAnyOrder(allPartners), matchedByAny)
      val unmatched = Store.ranges(tasks.map(partners(_).size)).map(_.map(Partitions.of(rest, allPartners.size)))

      tasks.zip(unmatched).map { case (task, leftOver) =>
        val joining = pairsOf(task).map(pair => Sides.of(side, Some(pairs(pair)._2), Some(matchedBy(pair))))
        task -> (joining ++ leftOver.map(partition => Sides.of(side, None, Some(partition))))
      }
    }
  }
}

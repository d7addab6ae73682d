package unskew.join

import unskew.probe.Store
import unskew.tasks.{Partition, Partitions, Pieces}

/** A semi, anti or existence join, which asks of each left row only whether the right side has a match. */
object CutSemiJoin {
  def apply(cut: CutJoin): Pieces = {
    val result = if (cut.join.condition.isDefined && cut.right.isCut) byMatchedRows(cut) else byDistinctKeys(cut)
    // If only the right side was cut, each task has the rows that it had, and later steps may rely on that.
    val partitioning = Some(cut.join.operator.outputPartitioning)
    if (result.isCut) result
    else result.through(Partitions.arrange(result.plan, result.tasks.map(result.of), partitioning))
  }

  /** One right row of each key is enough, so each piece hands on next to nothing. */
  private def byDistinctKeys(cut: CutJoin): Pieces = {
    val (shared, alone) = cut.tasks.filter(cut.right.isCut).partition(cut.left.isCut)
    val gathered =
      cut.gathered(Side.Right, shared, isShared = true) ++ cut.gathered(Side.Right, alone, isShared = false)
    val sides = piecesWithWholeRights(cut)
    cut.joined(
      cut.tasks.map(task => gathered.get(task).fold(sides(task))(keys => Sides.grid(cut.left.of(task), Seq(keys))))
    )
  }

  /** With a further predicate, each right piece tells which left rows it matches, and those are looked up. */
  private def byMatchedRows(cut: CutJoin): Pieces = {
    val matching = new Matching(cut.join)
    val hot = cut.tasks.filter(cut.right.isCut)
    val lefts = cut.matchable(Side.Left, hot)
    val rights = cut.shared(Side.Right, hot.filter(cut.left.isCut)).withDefault(cut.right.of)
    val pairs = for (task <- hot; left <- lefts(task); right <- rights(task)) yield left -> right
    val store = Store(matching.deciding(Side.Left, matching.matched(Side.Left, pairs)))
    val matched = store.read(Store.ranges(hot.flatMap(task => lefts(task).map(_ => cut.right.counts(task)))))
    val tested = matching.lookUp(cut.join.joinType, Side.Left, Partitions.inAnyOrder(hot.flatMap(lefts)), matched)

    val testedOf = hot.zip(Store.ranges(hot.map(cut.left.counts)).map(_.map(new Partition(tested, _)))).toMap
    val sides = piecesWithWholeRights(cut)
    val others = cut.joined(cut.tasks.map(task => if (testedOf.contains(task)) Nil else sides(task)))
    Pieces.arranged(others.plan, cut.tasks.map(task => testedOf.getOrElse(task, others.of(task))))
  }

  /** Of a task whose right side is not cut. */
  private def piecesWithWholeRights(cut: CutJoin): Int => Seq[Sides] = {
    val rights = cut.shared(Side.Right, cut.tasks.filter(task => cut.left.isCut(task) && !cut.right.isCut(task)))
    task => Sides.grid(cut.left.of(task), rights.getOrElse(task, cut.right.of(task)))
  }
}

package unskew.walk

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.AttributeSet
import org.apache.spark.sql.catalyst.plans.InnerLike
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.window.{Partial, WindowGroupLimitExec}

import unskew.join._
import unskew.tasks.{Pieces, ShuffleRead, Slice}
import unskew.window.{CutWindow, ShuffledWindow}
import unskew.{Mode, Outcome, Settings, Skew, StageRule}

/**
 * Cuts the tasks of a stage's joins and windows that read or make too many rows.
 *
 * On the way down the plan, it learns what stands in the way of cutting each shuffle. On the way up, each operator is
 * rebuilt on its children's pieces, such that the pieces of a task together give exactly the rows that the task gave.
 */
object BalanceStage extends StageRule {
  override def apply(stage: SparkPlan, settings: Settings): Outcome = {
    val walk = new Walk(stage, settings)
    val plan = walk.visit(stage, Above()).fold(stage)(_.plan)
    Outcome(plan, walk.skews.toList)
  }
}

private final class Walk(stage: SparkPlan, settings: Settings) {
  private val cores = stage.session.sparkContext.defaultParallelism
  val skews: mutable.Buffer[Skew] = mutable.Buffer.empty

  /** Nothing if the plan stays as it is. */
  def visit(plan: SparkPlan, above: Above): Option[Pieces] = plan match {
    case ShuffleRead(read) => above.reader.flatMap(visitRead(read, _, above.reason))
    case ShuffledJoin(join) => visitJoin(join, above)
    case ShuffledWindow(window) => visitWindow(window, above)
    // It only spares the window above it some rows, so each piece may keep its own first ones.
    case limit: WindowGroupLimitExec =>
      visit(limit.child, above).map(rows => rows.through(limit.copy(mode = Partial, child = rows.plan)))
    case Regroup(regroup) =>
      val obstacles = regroup.obstacle.toList ++ (if (regroup.restoresTasks) above.lasting else above.obstacles)
      visit(regroup.input, Above(obstacles, needsTasks = true)).map { partial =>
        if (partial.isCut) regroup(partial) else partial.through(regroup.over(partial.plan))
      }
    case _ =>
      Legality.streamedChild(plan) match {
        case Some(streamed) =>
          visit(streamed, above).map { pieces =>
            pieces.through(plan.mapChildren(child => if (child.eq(streamed)) pieces.plan else child))
          }
        case None if Legality.takesAnyTasks(plan) && !above.needsTasks => visitChildren(plan, Above(above.obstacles))
        case None => visitChildren(plan, Above(Legality.whyStops(plan) :: above.obstacles))
      }
  }

  /** Above such an operator, either no task is cut or nobody asks which. */
  private def visitChildren(plan: SparkPlan, above: Above): Option[Pieces] = {
    val children = plan.children.map(visit(_, above))
    if (children.forall(_.isEmpty)) None
    else {
      val rebuilt = plan.withNewChildren(children.zip(plan.children).map { case (now, was) => now.fold(was)(_.plan) })
      Some(Pieces.whole(rebuilt, rebuilt.outputPartitioning.numPartitions))
    }
  }

  private def visitRead(read: ShuffleRead, reader: Reader, inherited: Option[String]): Option[Pieces] = {
    def slicesIf(sharing: Boolean) =
      reader.explosions.foldLeft(read.slicesBySize(settings.sizes, cores, sharing)) { (slices, explosion) =>
        slices.updated(explosion.task, read.slicesOf(explosion.task, explosion.pieces, sharing))
      }
    def cutTasks(slices: IndexedSeq[Seq[Slice]]) = slices.indices.filter(slices(_).size > 1)

    val wanted = slicesIf(sharing = true)
    if (cutTasks(wanted).isEmpty) None
    else {
      // A window's ranges can part even one piece, which an empty one beside it marks as cut.
      def byMapTasks = slicesIf(sharing = false).zip(wanted).map { case (own, shared) =>
        if (reader.isWindow && own.size == 1 && shared.size > 1) own :+ Slice(Nil) else own
      }
      val slices = if (read.tellsRowsApart(reader.key)) wanted else byMapTasks
      val obstacle =
        inherited
          .orElse(Legality.obstacleToRead(read))
          .orElse(Legality.obstacleInStage(read, stage))
          .orElse(Some(Legality.RowsAreAlike).filter(_ => cutTasks(slices).isEmpty))
      val cut = cutTasks(wanted)
      val load =
        if (reader.explosions.nonEmpty) s"make up to ${reader.explosions.map(_.pairs).max.toLong} pairs"
        else s"read up to ${cut.map(read.bytesOf).max >> 10} KiB"
      val pieces = if (obstacle.isEmpty && !reader.isWindow) s", and become ${cut.map(slices(_).size).sum}" else ""
      skews += Skew(read.stage, reader.place, s"${cut.size} of ${slices.size} tasks $load$pieces", obstacle)
      if (obstacle.isEmpty) Some(read.pieces(slices)) else None
    }
  }

  private def visitJoin(join: ShuffledJoin, above: Above): Option[Pieces] = {
    val obstacles = Side.Both.map { side =>
      val inherited = if (join.onlyTests && side == Side.Right) above.lasting else above.obstacles
      side -> (inherited ++ (Legality.obstacleToJoin(join) ++ Legality.obstacleToCutting(join, side)).map(Obstacle(_)))
    }.toMap
    val explosions = if (obstacles.values.forall(_.isEmpty)) Explosions.find(join, settings, cores) else Nil
    val inputs = Side.Both.map { side =>
      val place = s"${side.name} side of the ${join.description}"
      val reader = Reader(place, AttributeSet(join.keys(side)), explosions.filter(_.side == side), isWindow = false)
      visit(join.input(side), Above(obstacles(side), Some(reader), needsTasks = true))
    }
    inputs.flatten.headOption.map { changed =>
      def piecesOf(side: Side) =
        side.of(inputs.head, inputs.last).getOrElse(Pieces.whole(join.input(side), changed.counts.size))
      val (left, right) = (piecesOf(Side.Left), piecesOf(Side.Right))
      if (left.isCut || right.isCut) joinPieces(new CutJoin(join, left, right))
      else changed.through(join.operator.withNewChildren(Seq(left.plan, right.plan)))
    }
  }

  private def joinPieces(cut: CutJoin): Pieces =
    if (cut.join.joinType.isInstanceOf[InnerLike]) cut.joined(cut.tasks.map(cut.grid))
    else if (cut.join.onlyTests) CutSemiJoin(cut)
    else CutOuterJoin(cut)

  private def visitWindow(window: ShuffledWindow, above: Above): Option[Pieces] = {
    val own = window.obstacle.map(why => Obstacle(s"the ${window.description} needs whole keys: $why", true))
    val reader = Reader(window.description, AttributeSet(window.key), Nil, isWindow = true)
    val known = skews.size
    visit(window.input, Above(own.toList ++ above.obstacles, Some(reader), needsTasks = true)).flatMap { input =>
      // An observed plan never runs, so it is spared the jobs that find the ranges.
      if (!input.isCut || settings.mode == Mode.Observe) Some(input.through(window.sorting(input)))
      else {
        val result = new CutWindow(window, input, settings.sizes.advisory, above.reader.exists(_.isWindow)).result
        for (why <- result.left; index <- known until skews.size) skews(index) = skews(index).refused(why)
        result.toOption
      }
    }
  }
}

package unskew.probe

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution.SparkPlan

import unskew.analyse.{Consumer, Input}
import unskew.choose.{Cutting, Explosion, Sizes}
import unskew.join.{ShuffledJoin, Side}
import unskew.tasks.{Partitions, ShuffleRead}
import unskew.{Refusal, Settings}

/**
 * Finds keys that repeat on both sides of a join, which block sizes cannot show. One job counts the keys of the smaller
 * side. Only for tasks in which one repeats often does a second count those keys on the larger.
 */
final class Explosions private (join: ShuffledJoin, left: Input, right: Input, settings: Settings) {
  private val small = Side.Both.minBy(read(_).layout.bytes)

  private def read(side: Side): ShuffleRead = side.of(left, right).read

  /** Unless the setting decides, it looks only where that costs next to nothing beside the join. */
  private def isWorthALook: Boolean = !join.onlyTests && settings.looksForExplosions.getOrElse {
    read(small.other).layout.bytes >= math.max(Explosions.MinBytes, Explosions.MinSizeRatio * read(small).layout.bytes)
  }

  /** In the tasks that are not cut for their size. */
  private def find(cores: Int): Seq[Explosion] = {
    val pieces = Side.Both.map(side => new Cutting(read(side).layout, settings.sizes).bySize(cores, maySieve = false))
    val tasks = pieces.head.indices.filter(task => pieces.forall(_(task).size == 1))
    val perTask = math.max(64, Explosions.MaxKeys / math.max(1, tasks.size))
    val frequent =
      OwnJob.collect(Explosions.Purpose, keyHashes(small, tasks))((_, keys) => KeyCounts.frequent(keys, perTask))
    val (suspects, wanted) = tasks.zip(frequent).filter(_._2.nonEmpty).unzip
    val products = OwnJob.collect(Explosions.Purpose, keyHashes(small.other, suspects)) { (index, keys) =>
      KeyCounts.product(wanted(index), keys)
    }

    suspects.zip(products).flatMap { case (task, product) =>
      val rows = Side.Both.map(read).map(shuffle => shuffle.layout.bytesOf(task) * shuffle.rowsPerByte).sum
      val pieces = Sizes.piecesOfExplosion(product.pairs, rows, settings.sizes.advisory * read(small.other).rowsPerByte)
      // Cutting the larger side repeats only the smaller, but needs enough rows of the key for every piece.
      val side = if (product.streamedRows >= math.min(8L * pieces, product.countedRows)) small.other else small
      if (pieces > 1) Some(Explosion(side.of(left, right), task, product.pairs, pieces)) else None
    }
  }

  private def keyHashes(side: Side, tasks: IndexedSeq[Int]): RDD[Int] =
    read(side).keysOf(join.keys(side), tasks.map(read(side).layout.specs)).filter(!_.anyNull).map(_.hashCode)
}

object Explosions {
  private val Purpose = "looking for an exploding join"
  private val MinBytes = 256L << 20
  private val MinSizeRatio = 20
  private val MaxKeys = 200000

  /** Of each join that reads two shuffles directly, and may be cut on either side. */
  def among(inputs: Seq[Input], settings: Settings, cores: Int): Seq[Explosion] = {
    def inputOf(child: SparkPlan) = inputs.find(_.source.eq(Partitions.unsorted(child)))
    for {
      join <- inputs.map(_.consumer).collect { case Consumer.Join(join, Side.Left) => join }
      left <- inputOf(join.input(Side.Left)).toList
      right <- inputOf(join.input(Side.Right)).toList
      explosions = new Explosions(join, left, right, settings)
      if explosions.isWorthALook && Seq(left, right).forall(_.obstacle.isEmpty)
      explosion <-
        try explosions.find(cores)
        catch { case _: Refusal => Nil }
    } yield explosion
  }
}

package unskew.random

import scala.util.Random

/** A random join, with what follows it. */
final class RandomJoin(random: Random, tables: RandomTables) extends RandomSql(random) {
  private val joinType = among("INNER", "LEFT", "RIGHT", "FULL", "FULL", "SEMI", "ANTI", "EXISTS")
  private val predicate =
    among("", "", "", "l.v < r.v", "l.v % 3 = r.v % 2 OR r.v IS NULL", "string(l.z) < string(r.z)", "l.v > 40")
  private val follows = among(
    "nothing",
    "nothing",
    "nothing",
    "sum",
    "distinct",
    "finer",
    "text",
    "window",
    "sort",
    "limit",
    "join",
    "joins",
    "union"
  )
  private val (leftShape, rightShape) = {
    val partner = among("even", "even", "even", "hot", "hot", "exploding", "empty", "aggregated", "bucketed")
    val hot = if (partner == "exploding") partner else among("hot", "hot", "sorted")
    if (chance(50)) (hot, partner) else (partner, hot)
  }
  private val isBucketed = Seq(leftShape, rightShape).contains("bucketed")
  private val keyType = if (isBucketed) "int" else among(RandomTables.KeyTypes: _*)
  private val hint = among("MERGE(l)", "MERGE(l)", "SHUFFLE_HASH(l)", "SHUFFLE_HASH(r)")
  private val equality = among("l.k = r.k", "l.k = r.k", "l.k <=> r.k", "l.k = r.k AND l.j = r.j")
  private val hotSlots = among((0, 0), (0, 0), (0, 1), (-1, -1), (-1, 0), (20, 0))

  override val features: Set[String] = Set(
    s"key $keyType",
    s"$joinType ${if (predicate.isEmpty) "without" else "with"} a predicate",
    s"then $follows",
    s"left $leftShape",
    s"right $rightShape",
    hint,
    equality
  )
  override val isOrdered: Boolean = follows == "sort" || follows == "limit"
  override protected val explodes: Boolean = leftShape == "exploding"

  override val sql: String = {
    val condition = if (predicate.isEmpty) equality else s"$equality AND ($predicate)"
    val (left, right) = (side(leftShape, hotSlots._1), side(rightShape, hotSlots._2))
    val join = joinType match {
      case "EXISTS" =>
        s"SELECT l.*, -1 AS w FROM $left l WHERE v = 7 OR EXISTS (SELECT 1 FROM $right r WHERE $condition)"
      case "SEMI" | "ANTI" => s"SELECT /*+ $hint */ l.*, -1 AS w FROM $left l $joinType JOIN $right r ON $condition"
      case _ =>
        val kept = if (joinType == "RIGHT") "r" else "l"
        s"SELECT /*+ $hint */ $kept.k, $kept.j, l.v, l.z, r.v AS w FROM $left l $joinType JOIN $right r ON $condition"
    }
    s"WITH joined AS ($join) ${after(follows)}"
  }

  // A key is only counted, since any of a group's keys may stand for it under a collation.
  private def after(step: String): String = step match {
    case "sum" => "SELECT k IS NULL, count(*), sum(v), avg(w) FROM joined GROUP BY k"
    case "distinct" => "SELECT k IS NULL, count(DISTINCT v), sum(w) FROM joined GROUP BY k"
    case "finer" => "SELECT k IS NULL, v % 4, count(w) FROM joined GROUP BY k, v % 4"
    case "text" => "SELECT k IS NULL, max(string(v)), min(string(w)) FROM joined GROUP BY k"
    case "window" => "SELECT v, w, count(*) OVER (PARTITION BY k ORDER BY v) FROM joined"
    case "sort" => "SELECT v, w FROM joined ORDER BY v DESC, w"
    case "limit" => "SELECT v, w FROM joined ORDER BY w, v LIMIT 25"
    case "union" => "SELECT v, w FROM joined UNION ALL SELECT w, v FROM joined WHERE j = 0"
    case "join" =>
      val other = side(among("even", "even", "aggregated"), 0)
      s"SELECT a.v, a.w, b.v FROM joined a ${among("INNER", "LEFT", "RIGHT", "FULL")} JOIN $other b ON a.k = b.k"
    case "joins" =>
      s"""SELECT a.k IS NULL, count(*), sum(a.v), sum(b.v) FROM joined a LEFT JOIN ${side("even", 0)} b
         |ON a.k = b.k ${among("SEMI", "ANTI")} JOIN ${side("hot", 1)} c ON a.k = c.k GROUP BY a.k""".stripMargin
    case _ =>
      s"SELECT ${if (Seq(leftShape, rightShape).contains("aggregated")) "" else "string(k), "} v, w, z FROM joined"
  }

  private def side(shape: String, hotSlot: Int): String =
    tables(TableSpec(keyType, shape, hotSlot, random.nextInt(RandomTables.Variants)))
}

package unskew.random

import scala.util.Random

/**
 * Random windows over a table or a join. Where rows tie, Spark may take them in any order. So a function that tells them
 * apart reads only what they have in common, and the query gives nothing else of them.
 */
final class RandomWindows(random: Random, tables: RandomTables) extends RandomSql(random) {
  private val keyType = among(RandomTables.KeyTypes: _*)
  private val shape = among("hot", "hot", "sorted")
  private val source = among("table", "table", "table", "INNER", "FULL")
  private val key = among("k", "k", "k", "k, j", "j", "")
  private val tellsTiesApart = chance(60)
  private val orders = Seq("v", "v DESC", "v NULLS LAST", "v DESC NULLS FIRST", "j DESC, v", "z, string(v)", "j")
  private val follows = among("nothing", "nothing", "nothing", "window", "sum", "join", "top")

  private val ofPeers = Seq("rank()", "dense_rank()")
  private val aggregates = Seq("sum(X)", "sum(CAST(X AS decimal(7, 2)))", "avg(X)", "avg(CAST(X AS decimal(30, 2)))") ++
    Seq("count(X)", "count(*)", "min(X)", "max(string(X))", "min(double(X))", "max(array(X))")
  private val ofRows = Seq("row_number()", "lag(X)", "lag(string(X), 30, 'none')", "lead(X, 2, -X)", "lead(X, -1)")
  private val fillers = Seq("first(X) IGNORE NULLS", "last(X) IGNORE NULLS", "last(struct(X), true)")
  private val rangeFrames = Seq("", "", "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING") :+
    "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
  private val rowFrames = Seq("ROWS UNBOUNDED PRECEDING", "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING") ++
    Seq("ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", "ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING")

  private val order = among(orders: _*)
  private val common = if (order == "j") "j" else "v"
  private val partitionBy = if (key.isEmpty) "" else s"PARTITION BY $key"

  /** Each is a function, its order and its frame. */
  private val calls = Seq.fill(1 + random.nextInt(4)) {
    if (tellsTiesApart && chance(40)) (among(ofRows: _*), order, "")
    else if (tellsTiesApart) (among(aggregates ++ fillers ++ fillers: _*), order, among(rangeFrames ++ rowFrames: _*))
    else if (chance(30)) (among(ofPeers: _*), among(order, among(orders: _*)), "")
    else if (chance(25)) (among(aggregates: _*), "", "")
    else (among(aggregates: _*), among(order, among(orders: _*)), among(rangeFrames: _*))
  }

  override val features: Set[String] = Set(s"key $keyType", s"by $key", s"of $source", s"then $follows", shape) ++
    calls.flatMap { case (function, by, frame) => Seq(function, s"order $by", frame) }

  override val sql: String = {
    def table(shape: String) = tables(
      TableSpec(keyType, shape, among(0, 0, 1, -1), random.nextInt(RandomTables.Variants))
    )
    val rows =
      if (source == "table") table(shape)
      else s"(SELECT l.k, l.j, l.v, r.z FROM ${table(shape)} l $source JOIN ${table("even")} r ON l.k <=> r.k)"
    def over(by: String, frame: String) = s"OVER ($partitionBy ${if (by.isEmpty) "" else s"ORDER BY $by"} $frame)"
    val results = calls.zipWithIndex.map { case ((function, by, frame), index) =>
      val value = if (tellsTiesApart) s"nullif($common, ${among(0, 1)})" else among("v", "if(v % 9 = 0, v, NULL)")
      s"${function.replaceAll("\\bX\\b", value)} ${over(by, frame)} AS f$index"
    }
    val shown = ((if (tellsTiesApart) Seq(common) else Seq("j", "v", "z")) ++ calls.indices.map("f" + _)).mkString(", ")
    val after = follows match {
      case "window" if tellsTiesApart => s"SELECT $shown, lag(f0) ${over(order, "")} FROM w"
      case "window" => s"SELECT $shown, max(f0) ${over(among(orders: _*), "")} FROM w"
      case "sum" if key.startsWith("k") => s"SELECT count(*), sum(hash($shown)) FROM w GROUP BY $key"
      case "join" if key == "k" => s"SELECT $shown, u FROM w LEFT JOIN (SELECT k, v u FROM ${table("even")}) USING (k)"
      case "top" => s"SELECT $shown FROM (SELECT *, rank() ${over(order, "")} AS place FROM w) WHERE place < 4"
      case _ => s"SELECT $shown FROM w"
    }
    s"WITH w AS (SELECT *, ${results.mkString(", ")} FROM $rows) $after"
  }
}

package unskew

import java.util.concurrent.atomic.AtomicInteger

import scala.collection.concurrent.TrieMap
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.Duration
import scala.concurrent.{Await, Future, blocking}
import scala.util.Random

import org.apache.spark.SPARK_VERSION
import org.apache.spark.sql.SparkSession

/**
 * Random queries with the extension against the same with it off. A case is one query under one set of thresholds, and
 * counts only if a rule changed its plan. In the environment, `SEED` chooses other queries, `CASES` sets the number of
 * each kind, and `KIND` keeps one kind.
 */
final class DifferentialSuite extends SparkSuite {
  private val seed = sys.env.getOrElse("SEED", "1").toInt
  private val wanted = sys.env.getOrElse("CASES", "300").toInt
  private val casesPerQuery = if (wanted > 1000) 5 else 2

  private val kinds = Seq[(String, Random => RandomQuery)](
    "joins" -> (new RandomJoin(_, tables)),
    "windows" -> (new RandomWindows(_, tables))
  ).filter(kind => sys.env.get("KIND").forall(_ == kind._1))

  override protected def settings: Map[String, String] = Map(
    "spark.buffer.pageSize" -> "64k",
    "spark.broadcast.compress" -> "false",
    "spark.broadcast.blockSize" -> "64k",
    "spark.sql.maxPlanStringLength" -> "0",
    "spark.sql.shuffleExchange.maxThreadThreshold" -> "8",
    "spark.sql.resultQueryStage.maxThreadThreshold" -> "4",
    "spark.sql.codegen.factoryMode" -> "NO_CODEGEN",
    "spark.sql.ui.explainMode" -> "simple",
    "spark.sql.ui.retainedExecutions" -> "1",
    "spark.ui.retainedStages" -> "10",
    "spark.ui.retainedJobs" -> "10"
  )

  private lazy val tables = new RandomTables(spark)

  private final class Trial(draw: Random => RandomQuery) {
    val (queries, cases) = (new AtomicInteger, new AtomicInteger)
    val (drawn, balanced) = (TrieMap.empty[String, Unit], TrieMap.empty[String, Unit])

    @volatile private var isOver = false

    /** The first worker to end, as by a failure, ends the others. */
    def work(session: SparkSession): Unit =
      try while (!isOver && cases.get < wanted && queries.get < 2 * wanted) check(queries.getAndIncrement(), session)
      finally isOver = true

    private def check(number: Int, session: SparkSession): Unit = {
      val query = draw(new Random(new Random(seed * 1000003L + number).nextLong()))
      query.features.foreach(drawn.put(_, ()))
      query.sharedSettings.foreach { case (key, value) => session.conf.set(key, value) }
      def run(settings: Map[String, String]): Run = {
        settings.foreach { case (key, value) => session.conf.set(key, value) }
        val ran = Run(session.sql(query.sql))
        if (query.isOrdered) ran else ran.copy(rows = ran.rows.sorted)
      }
      lazy val expected = run(Map(Settings.ModeKey -> "off"))
      val thresholds = Seq.fill(20)(query.thresholds()).distinct.take(casesPerQuery).iterator
      for (
        (chosen, ran) <- thresholds
          .map(each => each -> run(each + (Settings.ModeKey -> "fix")))
          .takeWhile(_._2.isBalanced)
      ) {
        assert(!expected.isBalanced && ran.rows == expected.rows, s"seed $seed, query $number, $chosen\n${query.sql}")
        query.features.foreach(balanced.put(_, ()))
        cases.incrementAndGet()
      }
    }
  }

  for ((kind, draw) <- kinds) test(s"$kind give the rows that Spark gives without the extension") {
    val trial = new Trial(draw)
    val workers = Seq.fill(3)(spark.newSession()).map(session => Future(blocking(trial.work(session))))
    workers.foreach(Await.result(_, Duration.Inf))
    println(s"Spark $SPARK_VERSION, seed $seed: ${trial.cases} balanced cases of ${trial.queries} $kind")
    assert(trial.cases.get >= wanted, "too few queries were balanced")
    assertEquals(log.take().filter(line => line.contains("failed") || line.contains("would not get")).distinct, Nil)
    assertEquals(trial.drawn.keySet.toSet -- trial.balanced.keySet - "left empty" - "right empty", Set.empty[String])
  }
}

package unskew.random

import java.util.concurrent.atomic.AtomicInteger

import scala.collection.concurrent.TrieMap
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration._
import scala.concurrent.{Await, Future, blocking}
import scala.util.{Failure, Random, Success, Try}

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.{Mishaps, SPARK_VERSION, UnreliableShuffle}

import unskew._
import unskew.history.Lesson

/**
 * Random queries with the extension against the same with it off. A case is one query under one set of thresholds and
 * mishaps. In the environment, `SEED` chooses other queries, `CASES` sets the number of all cases, `KIND` keeps some kinds,
 * and `QUERIES`, such as `7,12`, only those queries.
 */
final class DifferentialSuite extends UntimedSuite {

  private val seed = sys.env.getOrElse("SEED", "1").toInt
  private val allCases = sys.env.getOrElse("CASES", "300").toInt
  private val casesPerQuery = if (allCases > 1000) 8 else 3
  private val chosen = sys.env.get("QUERIES").map(_.split(',').map(_.toInt))

  /** Each with its share of the cases, in percent. */
  private val kinds = Seq[(String, Int, Random => RandomQuery)](
    ("joins", 15, new RandomJoin(_, tables)),
    ("windows", 15, new RandomWindows(_, tables)),
    ("chains", 33, new RandomChain(_, writes = false)),
    ("writes", 10, new RandomChain(_, writes = true)),
    ("openings", 20, random => new RandomChain(random, random.nextInt(4) == 0, Some(new Openings(random).drawn))),
    ("merges", 7, new RandomMerge(_))
  ).filter(kind => kind._1 != "merges" || Iceberg.isThere)
    .filter(kind => sys.env.get("KIND").forall(_.split(',').contains(kind._1)))

  private val settings = Iceberg.settings ++ Map(
    "spark.default.parallelism" -> "3",
    "spark.buffer.pageSize" -> "64k",
    "spark.broadcast.compress" -> "false",
    "spark.broadcast.blockSize" -> "64k",
    "spark.shuffle.checksum.enabled" -> "false",
    "spark.locality.wait" -> "0",
    "spark.sql.analyzer.failAmbiguousSelfJoin" -> "false",
    "spark.sql.maxPlanStringLength" -> "0",
    "spark.sql.codegen.factoryMode" -> "NO_CODEGEN",
    "spark.sql.ui.explainMode" -> "simple",
    "spark.sql.ui.retainedExecutions" -> "1",
    "spark.ui.retainedStages" -> "10",
    "spark.ui.retainedJobs" -> "10"
  )

  /** History may be stale or foreign, so a case's lesson has nothing to do with its query. */
  private def misled(stage: SparkPlan, settings: Settings): Outcome =
    BalanceStage(stage, settings.taught(DifferentialSuite.Lessons(stage.conf.getConfString("test.lesson").toInt)))

  private lazy val spark = SparkSession
    .builder()
    .withExtensions(Hooks.installRule(_, new DriverLog, misled))
    .config(LocalSpark(settings + ("test.lesson" -> "0")))
    .getOrCreate()
  private lazy val tables = new RandomTables(spark)

  override def beforeAll(): Unit = {
    tables: Unit
    Said.listen()
  }

  override def afterAll(): Unit = spark.stop()

  private final class Trial(wanted: Int, draw: Random => RandomQuery) {
    val (queries, cases, balanced, lost) = (new AtomicInteger, new AtomicInteger, new AtomicInteger, new AtomicInteger)
    val faults = new AtomicInteger
    val (drawn, cured) = (TrieMap.empty[String, Int], TrieMap.empty[String, Unit])

    def work(session: SparkSession): Unit = {
      UnreliableShuffle.passForSparks(session.sessionState.conf)
      while (cases.get < wanted && faults.get < 100) check(nextQuery(), session)
    }

    override def toString: String =
      s"$cases cases of $queries queries; a rule fired in $balanced, and $lost lost map output"

    private def kindOf(error: Throwable): Class[_] = Option(error.getCause).fold[Class[_]](error.getClass)(kindOf)

    private def nextQuery(): Int = {
      val number = queries.getAndIncrement()
      chosen.fold(number)(numbers => numbers(number % numbers.length))
    }

    private def check(number: Int, session: SparkSession): Unit = {
      val random = new Random(new Random(seed * 1000003L + number).nextLong())
      val query = draw(random)
      def run(settings: Map[String, String], mishaps: Mishaps): (Try[Result], List[String]) = {
        settings.foreach { case (key, value) => session.conf.set(key, value) }
        Said.during(Try(mishaps.befall(spark.sparkContext)(query.run(session))))
      }
      def report(fault: String): Unit = {
        println(s"$fault: seed $seed, query $number: $query")
        faults.incrementAndGet(): Unit
      }

      val calm = new Mishaps(_ => false)
      val plain = run(query.sharedSettings ++ query.thresholds() + ("spark.unskew.mode" -> "off"), calm)._1
      if (!query.mayFail) plain.failed.foreach(error => report(s"Spark fails with ${error.toString.take(300)}"))
      query.features.foreach(feature => drawn(feature) = drawn.getOrElse(feature, 0) + 1)

      var reads = calm.reads
      // A query in which no rule fires gets fewer cases.
      (1 to casesPerQuery).forall { done =>
        val moment = if (random.nextInt(100) < 35 && query.survivesLoss) random.nextInt(reads + 1) else -1
        val mishaps = new Mishaps(_ == moment, Seq(0.5, 1)(random.nextInt(2)), random.nextInt(3) > 0, random.nextLong())
        val lesson = (number + done) % DifferentialSuite.Lessons.size
        val (result, said) =
          run(query.thresholds() + ("spark.unskew.mode" -> "fix") + ("test.lesson" -> s"$lesson"), mishaps)
        val mayAbort = query.isIndeterminate && mishaps.hasLost
        (result, plain) match {
          case (Failure(error), _) if mayAbort && error.getMessage.contains("indeterminate output") =>
          case (Failure(error), Failure(expected)) if kindOf(error) == kindOf(expected) =>
          case (Success(rows), Success(expected)) =>
            query.faultIn(rows, expected).foreach(fault => report(s"$fault, after $said"))
          case _ => report(s"gives ${result.toString.take(300)} for ${plain.toString.take(300)}")
        }
        said
          .filter(line => line.contains("failed") || line.contains("would not get"))
          .filterNot(line => mayAbort || (query.mayFail && line.endsWith(Reason.PassFailed.text)))
          .foreach(report)
        if (!mishaps.hasLost) reads = mishaps.reads else lost.incrementAndGet(): Unit
        if (cases.incrementAndGet() % 500 == 0) println(this)
        val isBalanced = said.exists(_.startsWith("unskew balanced"))
        if (isBalanced) {
          balanced.incrementAndGet()
          query.features.foreach(cured.put(_, ()))
        }
        plain.isSuccess && (isBalanced || done < casesPerQuery / 2)
      }: Unit
    }
  }

  for ((kind, share, draw) <- kinds) test(s"$kind give nothing that Spark could not have given") {
    val trial = new Trial(allCases * share / kinds.map(_._2).sum, draw)
    // Spark waits before it runs a stage again, so there are more workers than cores.
    val workers = Seq.fill(5)(spark.newSession()).map(session => Future(blocking(trial.work(session))))
    workers.foreach(Await.result(_, Duration.Inf))
    println(s"Spark $SPARK_VERSION, seed $seed, $kind: $trial")
    assertEquals(trial.faults.get, 0, "faults, which are listed above")
    assert(trial.balanced.get * 3 > trial.cases.get && trial.lost.get * 8 > trial.cases.get, "too few cases are hard")
    val common = trial.drawn.filter(_._2 >= 25).keySet.toSet
    assertEquals(common -- trial.cured.keySet -- DifferentialSuite.NeverCured, Set.empty[String])
  }
}

object DifferentialSuite {
  private val Lessons =
    Vector.fill(4)(Lesson()) ++ Seq(Lesson(hidesWork = true), Lesson(20), Lesson(1e6, hidesWork = true))

  private val NeverCured =
    Set("left empty", "right empty", "rdd", "a checkpoint's rdd", "a write of parquet in buckets")
}

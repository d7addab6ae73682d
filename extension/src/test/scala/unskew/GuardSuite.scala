package unskew

import org.apache.spark.SparkException
import org.apache.spark.sql.execution.SparkPlan

final class GuardSuite extends SparkSuite {
  @volatile private var thrown: Throwable = _

  override protected def rule: (SparkPlan, Settings) => Outcome = (_, _) => throw thrown

  private def query = spark.range(100).join(spark.range(50, 200), Seq("id"), "full")

  for (error <- Seq(new IllegalStateException("a bug"), new NoSuchMethodError("a vendor's fork")))
    test(s"a rule that throws $error leaves the query right, with one warning") {
      thrown = error
      assertEquals(Run(query).rows.sorted, (0 until 200).map(id => s"[$id]").sorted)
      assertEquals(log.take().map(_.takeWhile(_ != ',')), List(s"failed with ${error.getClass.getName}"))
    }

  test("a job that the user cancels stays cancelled") {
    thrown = new SparkException("Job 3 cancelled part of cancelled job group nightly")
    intercept[SparkException](Run(query))
  }
}

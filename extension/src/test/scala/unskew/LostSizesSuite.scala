package unskew

import org.apache.spark.UnreliableShuffle
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec

/** An executor dies between the end of a shuffle and the planning of the stage that reads it. */
final class LostSizesSuite extends SkewedTables {
  override protected def rule: (SparkPlan, Settings) => Outcome = (stage, settings) => {
    for (shuffle <- stage.collect { case input: ShuffleQueryStageExec => input.mapStats }.flatten)
      UnreliableShuffle.lose(shuffle.shuffleId, _ == 0)
    BalanceStage(stage, settings)
  }

  test("each block is still read by one task") {
    val load = new Load(spark.sparkContext)
    val ran = load.of(Run(events.join(keys, "k")))
    assertEquals(ran.rows.sorted, plainly(events.join(keys, "k")).rows.sorted)
    assert(ran.isBalanced && load.read.get < Rows / 4, load.read)
  }
}

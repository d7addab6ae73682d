package unskew

import org.apache.spark.sql.execution.SparkPlan

import unskew.analyse.{Destination, Input}
import unskew.build.BuildStage
import unskew.choose.{Cut, EarlyEnd, Loads, Pairs}
import unskew.probe.{Explosions, TrueSizes}
import unskew.tasks.ShuffleRead

/** `plan` is the stage itself if nothing was changed. */
final case class Outcome(plan: SparkPlan, skews: Seq[Skew])

/** Skew that a stage has. It was cured unless there is an `obstacle`. Its words hold no value of the data. */
final case class Skew(cut: Cut, obstacle: Option[Reason]) {
  def description: String = s"${cut.input.consumer.place} (${cut.describe(isMade = obstacle.isEmpty)})"
}

/** Takes a stage through the steps: analyse its inputs, choose their cuts, and build them with what probes find. */
object BalanceStage {
  def apply(stage: SparkPlan, settings: Settings): Outcome = {
    val reads = ShuffleRead.allIn(stage)
    if (reads.isEmpty) Outcome(stage, Nil) else balanced(stage, reads, settings)
  }

  private def balanced(stage: SparkPlan, reads: Seq[ShuffleRead], settings: Settings): Outcome = {
    val destination = Destination.of(stage, settings.writes)
    val inputs = Input.all(stage, destination).toVector
    val cuts = if (inputs.isEmpty) Nil else choose(stage, destination, inputs, reads, settings)

    def skews(refusal: Option[Reason]) = cuts.map(cut => Skew(cut, cut.obstacle.orElse(refusal)))
    val possible = cuts.filter(_.obstacle.isEmpty)
    if (possible.isEmpty || settings.mode == Mode.Observe) Outcome(stage, skews(None))
    else
      try Outcome(BuildStage(stage, destination, possible, settings.limits), skews(None))
      catch { case refusal: Refusal => Outcome(stage, skews(Some(refusal.reason))) }
  }

  private def choose(
      stage: SparkPlan,
      destination: Destination,
      inputs: IndexedSeq[Input],
      reads: Seq[ShuffleRead],
      settings: Settings
  ): Seq[Cut] = {
    val limits = settings.limits
    val others = reads.filterNot(read => inputs.exists(_.read.stage.eq(read.stage)))
    val otherLoad = others.map(read => new Loads(read.layout, limits).ofTask.sum).sum
    val reported = inputs.map(input => input -> new Loads(input.read.layout, limits))
    if (EarlyEnd.spares(stage, destination, reported.map(_._2)))
      Cut.choose(reported, otherLoad, limits, isSpared = true)
    else {
      val measured = inputs.map(input => input -> new Loads(TrueSizes(input, limits), limits))
      val pairs = Explosions.among(measured, settings).withDefaultValue(Pairs())
      val counted = measured.map { case (input, loads) => input -> new Loads(loads.layout, limits, pairs(input)) }
      Cut.choose(counted, otherLoad, limits, isSpared = false)
    }
  }
}

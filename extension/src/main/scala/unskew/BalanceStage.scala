package unskew

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec

import unskew.analyse.{Destination, Input}
import unskew.build.BuildStage
import unskew.choose.Cut
import unskew.probe.Explosions

/** `plan` is the stage itself if nothing was changed. */
final case class Outcome(plan: SparkPlan, skews: Seq[Skew])

/** Skew that a stage has, in words that hold no value of the data. It was cured unless there is an `obstacle`. */
final case class Skew(shuffle: ShuffleQueryStageExec, place: String, size: String, obstacle: Option[Reason])

/** Takes a stage through the steps: analyse its inputs, choose their cuts, and build them with what probes find. */
object BalanceStage {
  def apply(stage: SparkPlan, settings: Settings): Outcome = {
    val destination = Destination.of(stage, settings.writes)
    val inputs = Input.all(stage, destination)
    val cores = stage.session.sparkContext.defaultParallelism
    val explosions = Explosions.among(inputs, settings, cores)
    val cuts = inputs.flatMap(input => Cut.choose(input, explosions.filter(_.input.eq(input)), settings.sizes, cores))

    def skews(refusal: Option[Reason]) = cuts.map { cut =>
      val obstacle = cut.obstacle.orElse(refusal)
      Skew(cut.input.read.stage, cut.input.consumer.place, cut.describe(isMade = obstacle.isEmpty), obstacle)
    }
    val possible = cuts.filter(_.obstacle.isEmpty)
    if (possible.isEmpty || settings.mode == Mode.Observe) Outcome(stage, skews(None))
    else
      try Outcome(new BuildStage(possible, settings.sizes.advisory).planOf(stage, destination), skews(None))
      catch { case refusal: Refusal => Outcome(stage, skews(Some(refusal.reason))) }
  }
}

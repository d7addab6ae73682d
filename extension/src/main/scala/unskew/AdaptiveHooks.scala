package unskew

import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadRule
import org.apache.spark.sql.execution.exchange.{ENSURE_REQUIREMENTS, ShuffleOrigin, ValidateRequirements}

import unskew.record.RecordSkew

/**
 * Offers Spark the rule's plan.
 *
 * Spark drops a `repartition(key)` after a join on that key, and only AQE itself remembers the promise. It holds the
 * plans of an `AQEShuffleReadRule` to it, and takes the old plan if the new one breaks it.
 */
final class ProposeChanges(rule: StageRule, log: DriverLog) extends AQEShuffleReadRule {
  override protected def supportedShuffleOrigins: Seq[ShuffleOrigin] = Seq(ENSURE_REQUIREMENTS)

  override def apply(stage: SparkPlan): SparkPlan = Guard(log, stage) {
    Settings.active(conf, log).fold(stage)(Proposal.make(rule, _, log, stage))
  }
}

/** Runs next, sees which of the two plans Spark took, and says so. */
final class ReportChanges(rule: StageRule, log: DriverLog) extends Rule[SparkPlan] {
  override def apply(stage: SparkPlan): SparkPlan = Guard(log, stage) {
    Settings.active(conf, log).fold(stage) { settings =>
      val plan = if (CachedPlans.isBeingPlanned(conf) && !Proposal.isOn(stage)) proposeLate(stage, settings) else stage
      Proposal.report(plan, settings, log)
    }
  }

  private def proposeLate(stage: SparkPlan, settings: Settings): SparkPlan = {
    val proposed = Proposal.make(rule, settings, log, stage)
    if (CachedPlans.promisesNoPartitioning(stage)) proposed else stage
  }
}

/** For a rule that may break the promise of a `repartition(key)`, because it knows what reads the result. */
final class ApplyChanges(rule: StageRule, log: DriverLog) extends Rule[SparkPlan] {
  override def apply(stage: SparkPlan): SparkPlan = Guard(log, stage) {
    Settings.active(conf, log).fold(stage) { settings =>
      Proposal.report(Proposal.make(rule, settings, log, stage), settings, log)
    }
  }
}

/** What a rule found travels from one hook to the next as a tag on both plans. */
private object Proposal {
  private val Skews = TreeNodeTag[Seq[Skew]]("unskew.skews")

  def make(rule: StageRule, settings: Settings, log: DriverLog, stage: SparkPlan): SparkPlan =
    if (Engines.isColumnar(stage)) {
      log.warnOnce("does nothing under a columnar engine, whose operators it does not know")
      stage
    } else {
      val Outcome(plan, skews) = rule(stage, settings)
      def refused(why: String) = skews.map(_.refused(why))
      if (!plan.eq(stage) && !ValidateRequirements.validate(plan)) {
        tagged(stage, refused("a later step would not get its rows as it needs them"))
      } else if (plan.eq(stage) || settings.mode == Mode.Observe) {
        tagged(stage, skews)
      } else {
        tagged(stage, refused("the query asks for its result to be partitioned by the key"))
        tagged(plan, skews)
      }
    }

  def isOn(plan: SparkPlan): Boolean = plan.getTagValue(Skews).isDefined

  def report(plan: SparkPlan, settings: Settings, log: DriverLog): SparkPlan = {
    val skews = take(plan)
    skews.foreach(RecordSkew.note)
    for (skew <- skews) (skew.obstacle, settings.mode) match {
      case (Some(obstacle), _) => log.warn(s"left the ${skew.place} (${skew.size}): $obstacle")
      case (None, Mode.Observe) => log.warn(s"would balance the ${skew.place} (${skew.size})")
      case (None, _) => log.info(s"balanced the ${skew.place} (${skew.size})")
    }
    plan
  }

  private def take(plan: SparkPlan): Seq[Skew] = {
    val skews = plan.getTagValue(Skews).getOrElse(Nil)
    plan.unsetTagValue(Skews)
    skews
  }

  private def tagged(plan: SparkPlan, skews: Seq[Skew]): SparkPlan = {
    plan.setTagValue(Skews, skews)
    plan
  }
}

package unskew

import java.util.Locale

/** Why a skewed stage is skipped. No `text` holds a value of the data. */
sealed abstract class Reason(val text: String) extends Product {

  /** `no_gain` for `NoGain`. Event logs hold these, so a reason keeps its name. */
  final def code: String = productPrefix.replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT)
}

object Reason {

  /** Nothing stands in the way, and nothing is lost. */
  sealed abstract class Needless(text: String) extends Reason(text)
  final case class NoGain(slots: Int)
      extends Needless(s"a cut would not pay on $slots task ${if (slots == 1) "slot" else "slots"}")
  case object WideFrames
      extends Needless("a cut would not pay, since each range would read most of the key for its frames")
  case object LimitComesFirst extends Needless("a cut would not pay, since the limit should be met before the hot task")

  case object CutLostTime extends Needless("in earlier runs, a cut did not clearly save time")

  final case class SmallFiles(setting: String)
      extends Needless(s"more tasks would write files that are smaller than $setting asks for; lower that to get them")

  // What needs each key whole.
  final case class OneGroup(function: String)
      extends Reason(
        s"$function gathers all of a key's values in one task; group by a further column, or filter the hot key out"
      )
  final case class WholeGroups(step: String)
      extends Reason(s"$step is given each key's rows together; group by a further column, or filter the hot key out")
  case object CachedRepartition
      extends Reason("the cache keeps the query's repartition; cache before it, or repartition by a further column")
  case object Rebalanced
      extends Reason(
        "AQE splits a rebalance only between map tasks, and above the advisory size; add a further column to it"
      )

  // What follows the hot task.
  final case class UnknownStep(step: String)
      extends Reason(s"$step follows, and may rely on a key's rows being together")
  final case class DependsOnTask(step: String)
      extends Reason(s"a non-deterministic expression in $step may depend on a row's task")
  case object OneTask extends Reason("a later step may rely on all rows being in one task")
  case object OrderOfKey extends Reason("a later step may rely on the order of each key's rows")
  case object KeepsValues
      extends Reason("an aggregate that keeps every value follows on the same key, and would only inherit the hot key")
  final case class StopsEarly(step: String)
      extends Reason(s"a limit follows, and $step could fail on a row that Spark would never reach")
  final case class Unsupported(step: String, why: String) extends Reason(s"the $step needs whole keys: $why")

  // What the query asks for.
  case object Repartitioned extends Reason("the query asks for its result to be partitioned by the key")
  case object OwnRepartition
      extends Reason(
        "the query's own repartition asks for each key's rows to be together; remove it, or add a further column"
      )
  case object NamedCount extends Reason("the query names its number of partitions; leave the number out")
  case object Sorted extends Reason("the query sorts each partition, and may rely on one order")
  case object UnseenPlan extends Reason("another extension planned the query, so what it asks for is not known")

  // Where the rows go.
  case object UnseenReader
      extends Reason("its rows leave SQL, as for an RDD or a checkpoint, and their reader may rely on Spark's tasks")
  case object Bucketed extends Reason("the table is bucketed")
  case object ManyFolders
      extends Reason(
        "each piece would write a file into every partition of the table; repartition by its columns before the write"
      )
  case object OneFile
      extends Reason(s"whoever reads the files may expect one for each key; ${Settings.WritesKey}=true allows several")

  // What a task that runs again may get.
  final case class OtherRows(step: String) extends Reason(s"$step may give it other rows when a task runs again")
  final case class OtherValues(column: String) extends Reason(s"$column may differ when a task runs again")
  case object RowsMove extends Reason("an earlier shuffle may deal its rows to other tasks when it runs again")
  final case class UnknownInput(step: String)
      extends Reason(s"it reads from $step, which is not known to be safe to run again")
  case object RowsAreAlike
      extends Reason("its hot rows come from one map task, and no column is known to tell them apart on a retry")

  // What the extension's own jobs find.
  case object TooLargeToKeep
      extends Reason("the join's other side may differ when a task runs again, and is too large to keep on the driver")
  case object TotalsTooLarge
      extends Reason("what its aggregates keep of the hot key is too large to give to every task")
  final case class RowsTie(window: String)
      extends Reason(
        s"rows tie in the ORDER BY of the earlier $window, so a task that runs again may give other results; add a column that tells them apart"
      )
  case object MatchedTwice extends Reason("a row of the MERGE's target matches several of its source")
  case object NoHotKey extends Reason("no key is larger than a file should be")
  case object PassFailed extends Reason("a first pass over its rows failed, perhaps on one that Spark never reaches")
  case object InvalidPlan extends Reason("a later step would not get its rows as it needs them")
}

/** Ends the building of a stage, so that Spark's own plan runs. */
final class Refusal(val reason: Reason) extends Exception(reason.text, null, false, false)

object Refusal {
  def caught[T](work: => T): Either[Refusal, T] =
    try Right(work)
    catch { case refusal: Refusal => Left(refusal) }
}

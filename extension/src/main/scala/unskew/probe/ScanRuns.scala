package unskew.probe

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{AttributeSet, Expression}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.types.StructType

import unskew.analyse.{Input, ScanSteps}
import unskew.choose._
import unskew.exec.{FileRun, ReadRunsExec}
import unskew.tasks.{Read, ScanRead}
import unskew.{Refusal, Settings}

/** Where a scan's files are uneven, one job finds runs of rows with equal work. It reads only the columns that tell. */
object ScanRuns {
  private val MaxSplits = 2000

  /** After so many rows of a split, of which the stage has `made` so many. Its loads are in rows. */
  private final case class Mark(rows: Long, made: Long) {
    def load(dearness: Double): Double = Limits.Reading * rows / dearness + made
    def skipping(dearness: Double): Double = Limits.Reading * math.max(rows.toDouble, made / dearness)
  }

  /** Beside the stage's `otherLoad`. It reads the footers of one task's files at most. */
  def isUneven(read: ScanRead, otherLoad: Double, settings: Settings): Boolean =
    settings.lesson.hidesWork || suspects(read, otherLoad, settings).lastOption.exists(read.isAsGuessed)

  /** Where sizes have hidden the work before, any file may hold it. */
  private def suspects(read: ScanRead, otherLoad: Double, settings: Settings): Seq[Int] = {
    val (loads, limits) = (new Loads(read.layout, settings.limits), settings.limits)
    val fairShare = (loads.ofPartition.sum + otherLoad) / limits.slots
    val all =
      if (settings.lesson.hidesWork) loads.bySize.takeRight(MaxSplits)
      else
        loads.bySize.takeRight(Limits.MaxSuspects).filter { partition =>
          limits.mayBeHot(loads.ofPartition(partition), loads.typical, fairShare)
        }
    // Each split is weighed by a task of its own, whose marks the driver keeps.
    all.takeRight(all.scanRight(0)(read.splitsOf(_).size + _).init.count(_ <= MaxSplits))
  }

  def apply(input: Input, read: ScanRead, work: Workload, settings: Settings): Option[(Read, Loads)] = {
    val hot = suspects(read, work.loadBeside(Seq(read)), settings)
    val typical = Runs.median(work.of(read).bySize)
    val partitions = (hot.filter(_ != typical) :+ typical).filter(read.layout.partitionBytes(_) > 0)
    for {
      steps <- input.scanSteps.filter(_ => hot.nonEmpty && partitions.nonEmpty && input.obstacle.isEmpty)
      runs <- Refusal.caught(runsIn(read, partitions, steps, settings.limits)).toOption
    } yield read -> new Loads(measured(read, runs, partitions.last), settings.limits)
  }

  /** Its sizes are loads. Partitions that were not read have as much for each byte as `model`. */
  private def measured(read: ScanRead, runs: Map[Int, IndexedSeq[RowRun]], model: Int): Layout = {
    val bytes = read.layout.partitionBytes
    val loadOfByte = runs(model).map(_.load).sum / bytes(model)
    val loads = bytes.indices.map(task => runs.get(task).fold(bytes(task) * loadOfByte)(_.map(_.load).sum).toLong)
    val blocks = runs.values.map(_.size).max
    def blocksOf(task: Int) = runs.get(task).fold(Array(loads(task)))(_.map(_.load.toLong).toArray).padTo(blocks, 0L)
    val rows = (loads.sum / Limits.RowLoad).toLong
    Layout(loads, blocks, blocksOf, Layout.eachAlone(loads), rows, rows * read.leaf.schema.defaultSize, Some(runs))
  }

  private def runsIn(
      read: ScanRead,
      partitions: Seq[Int],
      steps: ScanSteps,
      limits: Limits
  ): Map[Int, IndexedSeq[RowRun]] = {
    val splits = partitions.map(read.splitsOf)
    val tasks = for ((partition, own) <- partitions.zip(splits); split <- own) yield Seq(FileRun(partition, Seq(split)))
    val counts = steps.weighing(columns => ReadRunsExec(tasks.toVector, narrowed(read.leaf, columns)))
    val marks = OwnJob.collect("weighing a scan's rows", OwnJob.rowsOf(counts))((_, rows) => marksOf(rows, limits))
    partitions
      .zip(Store.ranges(splits.map(_.size)))
      .map { case (partition, own) =>
        val rows = own.map(task => math.max(marks(task).last.rows, marks(task).last.made)).sum
        val width = Limits.FileRatio * read.layout.partitionBytes(partition) / math.max(1, rows)
        // A pushed filter may have spared most of those bytes.
        val rowLoad = math.max(Limits.RowLoad, width.min(4.0 * read.leaf.requiredSchema.defaultSize))
        partition -> own.flatMap(task => runsOf(task - own.start, marks(task), rowLoad, limits.dearness))
      }
      .toMap
  }

  private def narrowed(scan: FileSourceScanExec, columns: AttributeSet): FileSourceScanExec = {
    // Its buckets need their columns, and its reader adds all of a folder's.
    val bucketed = AttributeSet(Seq(scan.outputPartitioning).collect { case by: Expression => by })
    val kept = scan.output.filter(column =>
      (columns ++ bucketed).contains(column) || !scan.requiredSchema.names.contains(column.name)
    )
    scan.copy(
      output = kept,
      requiredSchema = StructType(scan.requiredSchema.filter(field => kept.exists(_.name == field.name))),
      dataFilters = scan.dataFilters.filter(_.references.subsetOf(columns))
    )
  }

  /** From the split's start to its end, at about equal loads. */
  private def marksOf(rows: Iterator[InternalRow], limits: Limits): Vector[Mark] = {
    var (marks, here, step) = (Vector(Mark(0, 0)), Mark(0, 0), 0.0)
    def spaced(before: Vector[Mark], next: Mark) =
      if (next.rows > before.last.rows && next.load(limits.dearness) >= before.last.load(limits.dearness) + step)
        before :+ next
      else before
    for (row <- rows) {
      // What comes of one row cannot be parted.
      if (row.getLong(0) >= here.rows) marks = spaced(marks, here)
      here = Mark(row.getLong(0) + 1, here.made + row.getInt(1))
      if (marks.size > 2 * limits.maxReaders) {
        step = here.load(limits.dearness) / (1.5 * limits.maxReaders)
        marks = marks.tail.foldLeft(marks.take(1))(spaced)
      }
    }
    marks :+ here
  }

  /** The last run has no end, so no row is lost whatever was counted. */
  private def runsOf(split: Int, marks: Vector[Mark], rowLoad: Double, dearness: Double): Seq[RowRun] = {
    val runs = marks.zip(marks.tail).map { case (from, to) =>
      RowRun(
        split,
        from.rows,
        to.rows,
        rowLoad * (to.load(dearness) - from.load(dearness)),
        rowLoad * from.skipping(dearness)
      )
    }
    runs.init :+ runs.last.copy(until = Long.MaxValue)
  }
}

package unskew.history

import java.io.FileNotFoundException
import java.util.concurrent.TimeUnit.{MILLISECONDS, NANOSECONDS}
import java.util.concurrent._
import java.util.concurrent.atomic.{AtomicBoolean, AtomicLong}

import scala.collection.concurrent.TrieMap
import scala.concurrent.duration.{DurationInt, FiniteDuration}
import scala.util.control.NonFatal

import unskew.{DriverLog, Settings}

/** Reads and writes lessons on a thread of its own. A job waits for that `patience` in all, however slow it is. */
final class Folder(open: => LessonFiles, log: DriverLog, patience: FiniteDuration = 2.seconds) {
  private lazy val files = open
  private val newest = TrieMap.empty[Long, LessonFile]
  private val unread = TrieMap.empty[Long, Future[Option[Option[Lesson]]]]
  private val (waited, hasWarned) = (new AtomicLong, new AtomicBoolean)

  private val worker = {
    val daemons: ThreadFactory = work => {
      val thread = new Thread(work, "unskew-history")
      thread.setDaemon(true)
      thread
    }
    val queue = new ArrayBlockingQueue[Runnable](Folder.MaxQueued)
    new ThreadPoolExecutor(0, 1, 1000, MILLISECONDS, queue, daemons, new ThreadPoolExecutor.DiscardPolicy)
  }

  @volatile private var lastWrite = Option.empty[Future[Option[Unit]]]
  @volatile private var obsolete = Seq.empty[LessonFile]
  @volatile private var (listing, listedAt) = (list(), System.nanoTime)

  /** Only a stage that has a lesson costs a request. */
  def read(shape: Long): Option[Lesson] = {
    if (System.nanoTime - listedAt > Folder.Refresh && listing.isDone) refresh()
    await(listing, patience / 2)
    newest.get(shape).flatMap { file =>
      val reading = unread.getOrElseUpdate(shape, submit(readOrSkip(file)))
      // The rest of the patience is for the last writes.
      val lesson = await(reading, patience * 2 / 3).flatten
      if (reading.isDone) unread -= shape
      lesson
    }
  }

  /** A lesson that came too late to be read knows more than one that was learned without it. */
  def write(shape: Long, lesson: Lesson): Unit = if (!unread.contains(shape)) lastWrite = Some(submit {
    newest.put(shape, files.write(shape, lesson)).foreach(files.delete)
    val (some, rest) = obsolete.splitAt(Folder.MaxDeletions)
    obsolete = rest
    some.foreach(files.delete)
  })

  /** Gives the last writes their time. */
  def close(): Unit = {
    lastWrite.foreach(await(_, patience))
    submit(files.close()): Unit
  }

  private def refresh(): Unit = {
    listedAt = System.nanoTime
    waited.set(0)
    listing = list()
  }

  private def list(): Future[Option[Unit]] = submit {
    val (own, hasOthers) = files.list()
    if (hasOthers) log.warnOnce(s"skips the files in ${Settings.HistoryKey} that are foreign, or of a newer unskew")
    obsolete = LessonFiles.obsolete(own, System.currentTimeMillis)
    val gone = obsolete.toSet
    val current = own.filter(file => file.isWhole && !gone(file)).map(file => file.shape -> file).toMap
    newest ++= current
    newest --= newest.keys.filterNot(current.contains): Unit
  }

  private def readOrSkip(file: LessonFile): Option[Lesson] =
    try {
      val lesson = files.read(file)
      if (lesson.isEmpty) log.warnOnce(s"skips a damaged file in ${Settings.HistoryKey}")
      lesson
    } catch { case _: FileNotFoundException => None } // Another driver has replaced it.

  private def submit[T](work: => T): Future[Option[T]] = {
    val task: Callable[Option[T]] = () =>
      try Some(work)
      catch {
        // Its message may hold the folder's address, and so a password.
        case error @ (NonFatal(_) | _: LinkageError) =>
          warn(s"fails with ${error.getClass.getName}")
          None
      }
    worker.submit(task)
  }

  private def await[T](result: Future[Option[T]], inAll: FiniteDuration): Option[T] = {
    val start = System.nanoTime
    try result.get(math.max(0, inAll.toNanos - waited.get), NANOSECONDS)
    catch {
      case _: TimeoutException =>
        warn("is slow to answer")
        None
    } finally waited.addAndGet(System.nanoTime - start): Unit
  }

  private def warn(what: String): Unit =
    if (!hasWarned.getAndSet(true))
      log.warn(s"may go without earlier runs, since the folder ${Settings.HistoryKey} $what")
}

object Folder {

  /** A server that runs for days sees what others have learned. */
  private val Refresh = 30.minutes.toNanos
  private val MaxQueued = 1000
  private val MaxDeletions = 20
}

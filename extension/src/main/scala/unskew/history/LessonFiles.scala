package unskew.history

import java.io.IOException
import java.util.UUID

import scala.concurrent.duration._

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{ChecksumFileSystem, FileSystem, Path}

import com.fasterxml.jackson.databind.{DeserializationFeature, ObjectMapper}
import com.fasterxml.jackson.module.scala.DefaultScalaModule

/** One of the folder's own files, by its name. */
final case class LessonFile(path: Path, shape: Long, writtenAt: Long, isWhole: Boolean)

/**
 * A folder with one small file for each lesson: `SHAPE-TIME-RANDOM.v1.json`. A file is written under another name and then
 * renamed, and never changed, so drivers need no lock. A shape's newest file counts. No other file is read or removed.
 */
final class LessonFiles(folder: Path, conf: Configuration) {
  import LessonFiles._

  /**
   * Its own, since the job would otherwise get this one from Hadoop's cache, without the credentials that it sets later.
   * The local one would add a file of checksums to each.
   */
  private lazy val own = FileSystem.newInstance(folder.toUri, conf)

  private lazy val system: FileSystem = own match {
    case checked: ChecksumFileSystem => checked.getRawFileSystem
    case plain => plain
  }

  /** Its own files, the newest first, and whether it has others. */
  def list(): (Seq[LessonFile], Boolean) = {
    val all = if (system.exists(folder)) system.listStatus(folder).toVector else Vector.empty
    if (all.exists(_.getPath == system.makeQualified(folder))) throw new IOException("it is a file")
    val known = all.filter(_.isFile).flatMap(file => named(file.getPath))
    (known.sortBy(-_.writtenAt), known.size < all.count(_.isFile))
  }

  /** Nothing if it is damaged. */
  def read(file: LessonFile): Option[Lesson] = {
    val (stream, bytes) = (system.open(file.path), new Array[Byte](MaxBytes))
    val size =
      try org.apache.commons.io.IOUtils.read(stream, bytes)
      finally stream.close()
    try Option(Json.readValue(bytes, 0, size, classOf[Lesson])).filter(isSound)
    catch { case _: IOException => None }
  }

  def write(shape: Long, lesson: Lesson): LessonFile = {
    val now = System.currentTimeMillis
    val name = f"$shape%016x-$now-${UUID.randomUUID.toString.take(8)}.v1"
    val (draft, path) = (new Path(folder, s"$name.tmp"), new Path(folder, s"$name.json"))
    val stream = system.create(draft)
    try stream.write(Json.writeValueAsBytes(lesson))
    finally stream.close()
    if (!system.rename(draft, path)) throw new IOException("a file could not be renamed")
    LessonFile(path, shape, now, isWhole = true)
  }

  def delete(file: LessonFile): Unit = system.delete(file.path, false): Unit

  def close(): Unit = own.close()
}

object LessonFiles {
  private val Name = """([0-9a-f]{16})-(\d{1,18})-[0-9a-f]{8}\.v1\.(json|tmp)""".r
  private val MaxBytes = 4096
  private val MaxFiles = 20000

  private lazy val Json = new ObjectMapper()
    .registerModule(DefaultScalaModule)
    .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)

  /** Of files that come newest first: those that others have replaced, the old, and what killed drivers left. */
  def obsolete(files: Seq[LessonFile], now: Long): Seq[LessonFile] = {
    val (whole, drafts) = files.partition(_.isWhole)
    val newest = whole.groupBy(_.shape).values.map(_.head).toVector.sortBy(-_.writtenAt)
    val kept = newest.filter(now - _.writtenAt < 90.days.toMillis).take(MaxFiles).toSet
    whole.filterNot(kept) ++ drafts.filter(now - _.writtenAt > 1.hour.toMillis)
  }

  private def named(path: Path): Option[LessonFile] = Some(path.getName).collect { case Name(shape, time, kind) =>
    LessonFile(path, java.lang.Long.parseUnsignedLong(shape, 16), time.toLong, kind == "json")
  }

  private def isSound(lesson: Lesson): Boolean = lesson.dearness >= 1 && lesson.dearness <= Learn.MaxDearness
}

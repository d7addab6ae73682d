package unskew.history

import java.net.URI
import java.nio.file.{Files, Paths}
import java.util.concurrent.CountDownLatch

import scala.concurrent.duration._

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileStatus, Path, RawLocalFileSystem, UnsupportedFileSystemException}

import unskew.{RecordingLog, UntimedSuite}

/** It answers no listing. */
final class SilentFiles extends RawLocalFileSystem {
  override def getUri: URI = URI.create("silent:///")
  override def exists(path: Path): Boolean = true
  override def listStatus(path: Path): Array[FileStatus] = {
    new CountDownLatch(1).await()
    Array.empty
  }
}

final class FolderSuite extends UntimedSuite {
  private val log = new RecordingLog
  private val lesson = Lesson(dearness = 400, hidesWork = true, plain = Some(Timing(9000, 1e6, 5e5, 32)))

  private def filesIn(folder: String) = {
    val conf = new Configuration
    conf.set("fs.silent.impl", classOf[SilentFiles].getName)
    new LessonFiles(new Path(folder), conf)
  }
  private def open(folder: String) =
    new Folder(filesIn(folder), log, if (folder.startsWith("silent")) 1.second else 1.minute)
  private def fresh() = Files.createTempDirectory(Paths.get(""), "history").toAbsolutePath
  private def names(folder: java.nio.file.Path) = folder.toFile.list().toList.sorted

  override def beforeEach(context: BeforeEach): Unit = log.take(): Unit

  test("a later application reads the newest lesson, and each shape keeps one file") {
    val folder = fresh().resolve("new")
    for (dearness <- Seq(20.0, 400.0)) {
      val writer = open(folder.toString)
      writer.write(-7, lesson.copy(dearness = dearness))
      writer.close()
    }
    assertEquals((open(folder.toString).read(-7), open(folder.toString).read(8)), (Some(lesson), None))
    assertEquals((names(folder).size, log.take()), (1, Nil))
  }

  test("the job is not handed the folder's file system, which lacks what the job has set since") {
    assertEquals(open("silent:///history").read(1), None)
    intercept[UnsupportedFileSystemException](new Path("silent:///data").getFileSystem(new Configuration))
  }

  test("version 1 is read") {
    val folder = fresh()
    val text =
      """{"dearness":400.0,"hidesWork":true,"plain":{"millis":9000.0,"bytes":1000000.0,"largest":500000.0,"slots":32},"cut":null,"idleRuns":0}"""
    Files.write(
      folder.resolve(s"0000000000000001-${System.currentTimeMillis}-0badcafe.v1.json"),
      text.getBytes("UTF-8")
    )
    assertEquals(open(folder.toString).read(1), Some(lesson))
  }

  test("truncated, absurd, foreign and newer files are skipped with a warning, and only its own are removed") {
    val (folder, now) = (fresh(), System.currentTimeMillis)
    val texts = Seq(
      """{"dearness":400.0,"hid""",
      "",
      "null",
      "[]",
      """{"dearness":"high"}""",
      """{"dearness":-1,"hidesWork":true,"idleRuns":0}"""
    )
    val damaged = texts.zipWithIndex.map { case (text, shape) => f"$shape%016x-$now-0badcafe.v1.json" -> text }
    val others = Seq("notes.txt", "0000000000000009-1-0badcafe.v2.json")
    val stale = Seq("0000000000000009-1-0badcafe.v1.json", "0000000000000009-1-0badcafe.v1.tmp")
    for ((name, text) <- damaged ++ (others ++ stale).map(_ -> "{}"))
      Files.write(folder.resolve(name), text.getBytes("UTF-8"))
    val reader = open(folder.toString)
    assertEquals((0L to 9L).flatMap(reader.read), Vector.empty)
    assertEquals(log.take().map(_.split(' ').take(3).mkString(" ")), List("skips the files", "skips a damaged"))
    reader.write(0, lesson)
    reader.close()
    assertEquals((names(folder).intersect(others ++ stale).toSet, names(folder).size), (others.toSet, texts.size + 2))
  }

  test("the folder keeps at most 20,000 files") {
    val files = (0L until 25000L).map(age => LessonFile(new Path("file"), age, 100000 - age, isWhole = true))
    assertEquals(LessonFiles.obsolete(files, now = 100000), files.drop(20000))
  }

  for (folder <- Seq("silent:///history", "unknown://user:secret@place/history", "/dev/null/history"))
    test(s"$folder gives no lesson and no error, and one warning") {
      val unusable = open(folder)
      for (shape <- 0L until 50L) {
        assertEquals(unusable.read(shape), None)
        unusable.write(shape, lesson)
      }
      unusable.close()
      val said = log.take()
      assert(said.size == 1 && !said.head.contains("secret"), said)
    }
}

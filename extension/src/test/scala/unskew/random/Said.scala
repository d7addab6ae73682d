package unskew.random

import org.apache.logging.log4j.Level
import org.apache.logging.log4j.core.appender.AbstractAppender
import org.apache.logging.log4j.core.config.{LoggerConfig, Property}
import org.apache.logging.log4j.core.{LogEvent, LoggerContext}

/** What the extension logs while one thread runs a query. */
object Said extends AbstractAppender("said", null, null, true, Property.EMPTY_ARRAY) {
  private val lines = ThreadLocal.withInitial[List[String]](() => Nil)

  def listen(): Unit = {
    val context = LoggerContext.getContext(false)
    val logger = new LoggerConfig("unskew", Level.INFO, false)
    start()
    logger.addAppender(this, null, null)
    context.getConfiguration.addLogger("unskew", logger)
    context.updateLoggers()
  }

  def during[T](work: => T): (T, List[String]) = {
    lines.remove()
    (work, lines.get)
  }

  override def append(event: LogEvent): Unit = {
    val stack = Option(event.getThrown).fold("")(_.getStackTrace.take(8).mkString(" at ", ", ", ""))
    lines.set(event.getMessage.getFormattedMessage + stack :: lines.get)
  }
}

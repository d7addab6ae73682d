package unskew;

import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSessionExtensions;
import org.slf4j.LoggerFactory;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * What {@code spark.sql.extensions=unskew.Extension} loads. It is Java 8, which every Spark can load, and touches the
 * rest of the jar only on the Spark and the Scala that it was built for.
 */
public final class Extension extends AbstractFunction1<SparkSessionExtensions, BoxedUnit> {
  private static final AtomicBoolean hasWarned = new AtomicBoolean();

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (isDisabled())
      return BoxedUnit.UNIT;
    try {
      String running = describe(
          minor(org.apache.spark.package$.MODULE$.SPARK_VERSION()), minor(scala.util.Properties.versionNumberString()));
      String builtFor = builtFor();
      if (!running.equals(builtFor)) {
        warnOnce("this jar is for " + builtFor + ", and this is " + running);
      } else if (Builds.areMixed()) {
        warnOnce("the driver has two builds of its jar, and the executors might load the other. Remove one");
      } else {
        Class.forName("unskew.Hooks").getMethod("install", SparkSessionExtensions.class).invoke(null, extensions);
      }
    } catch (IOException | ReflectiveOperationException | LinkageError error) {
      warnOnce("it cannot be loaded here: " + (error.getCause() == null ? error : error.getCause()));
    }
    return BoxedUnit.UNIT;
  }

  /** The one switch that no job's settings can override. */
  static boolean isDisabled() {
    String value = System.getenv("UNSKEW_DISABLED");
    boolean isSet = value != null && !value.trim().matches("(?i)|0|false|no");
    if (isSet)
      warnOnce("UNSKEW_DISABLED is set");
    return isSet;
  }

  private static String builtFor() throws IOException {
    try (InputStream file = Extension.class.getResourceAsStream("built-for.properties")) {
      Properties versions = new Properties();
      versions.load(file);
      return describe(versions.getProperty("spark"), versions.getProperty("scala"));
    }
  }

  private static String describe(String spark, String scala) {
    return "Spark " + spark + " with Scala " + scala;
  }

  private static String minor(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }

  static void warnOnce(String why) {
    if (!hasWarned.getAndSet(true))
      LoggerFactory.getLogger("unskew").warn("unskew does nothing: {}", why);
  }
}

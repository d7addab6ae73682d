package unskew;

import java.io.File;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;

/**
 * What {@code spark.plugins=unskew.Plugin} loads. It adds the extension to those that the job names, and sends its own
 * jar to the executors, so only the driver must have that.
 */
public final class Plugin implements SparkPlugin {
  private static final String EXTENSIONS = "spark.sql.extensions";
  /** Executors fetch these as they start. No others reach a session of Spark Connect. */
  private static final String FIRST_JARS = "spark.app.initial.jar.urls";

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public Map<String, String> init(SparkContext context, PluginContext unused) {
        try {
          install(context);
        } catch (URISyntaxException | RuntimeException | LinkageError error) {
          Extension.warnOnce("its plugin cannot start here: " + error);
        }
        return Collections.emptyMap();
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return null;
  }

  private static void install(SparkContext context) throws URISyntaxException {
    SparkConf conf = context.conf();
    // An executor would not start if it were told of a plugin that it cannot load.
    for (String key : new String[] {"spark.plugins", "spark.plugins.defaultList"}) {
      List<String> plugins = listed(conf.get(key, ""));
      if (plugins.removeAll(Collections.singleton(Plugin.class.getName())))
        conf.set(key, String.join(",", plugins));
    }
    if (Extension.isDisabled())
      return;
    if (!context.isLocal())
      sendJar(context);
    append(conf, EXTENSIONS, Extension.class.getName());
  }

  private static void sendJar(SparkContext context) throws URISyntaxException {
    File jar = new File(Plugin.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    if (addressOf(jar, context) == null) {
      context.addJar(jar.toURI().toString());
      // A context that is started again from this one's settings has no plugin, and must serve the jar too.
      append(context.conf(), "spark.jars", jar.toURI().toString());
    }
    String address = addressOf(jar, context);
    if (address == null)
      throw new IllegalStateException("Spark did not take " + jar);
    append(context.conf(), FIRST_JARS, address);
  }

  private static String addressOf(File jar, SparkContext context) {
    String name = "/" + jar.toURI().getRawPath().replaceFirst(".*/", "");
    for (String address : context.listJars().mkString("\n").split("\n")) {
      if (address.endsWith(name))
        return address;
    }
    return null;
  }

  private static void append(SparkConf conf, String key, String item) {
    List<String> items = listed(conf.get(key, ""));
    if (!items.contains(item))
      items.add(item);
    conf.set(key, String.join(",", items));
  }

  private static List<String> listed(String text) {
    List<String> items = new ArrayList<>();
    for (String item : text.split(",")) {
      if (!item.trim().isEmpty())
        items.add(item.trim());
    }
    return items;
  }
}

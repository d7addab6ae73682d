package unskew;

import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** A platform may have one release of the jar and a job bring another, under the same name. */
final class Builds {
  private Builds() {}

  static boolean areMixed() throws IOException {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    List<URL> copies = Collections.list(
        (loader == null ? Builds.class.getClassLoader() : loader).getResources("unskew/Extension.class"));
    if (copies.size() < 2)
      return false;
    Set<Long> builds = new HashSet<>();
    for (URL copy : copies) {
      URLConnection connection = copy.openConnection();
      connection.setUseCaches(false);
      if (connection instanceof JarURLConnection)
        builds.add(checksumOfClasses((JarURLConnection) connection));
    }
    return builds.size() > 1;
  }

  /** A job's own jar may hold them among others. */
  private static long checksumOfClasses(JarURLConnection connection) throws IOException {
    try (JarFile jar = connection.getJarFile()) {
      return jar.stream()
          .filter(entry -> entry.getName().startsWith("unskew/") && entry.getName().endsWith(".class"))
          .mapToLong(JarEntry::getCrc)
          .sum();
    }
  }
}

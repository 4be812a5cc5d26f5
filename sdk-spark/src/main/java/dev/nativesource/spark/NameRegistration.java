package dev.nativesource.spark;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.discovery.SparkEntryClass;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.spark.version.Sessions;
import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.MutableURLClassLoader;

/**
 * Makes {@code format(NAME)} find native sources.
 *
 * <p>For a name that no registered source has, Spark tries to load {@code NAME.DefaultSource}. This
 * adds a place to the class path where that class exists whenever the active session has such a
 * source. So a native name can never hide a registered one, and packages that are added later work
 * too.
 */
final class NameRegistration {
  private static final String PROTOCOL = "nativesource";

  private NameRegistration() {}

  static void install() {
    MutableURLClassLoader loader = sharedLoader();
    if (Stream.of(loader.getURLs()).noneMatch(url -> url.getProtocol().equals(PROTOCOL))) {
      try {
        loader.addURL(new URL(null, PROTOCOL + ":/", new EntryClasses()));
      } catch (MalformedURLException e) {
        throw new AssertionError(e);
      }
    }
  }

  /**
   * Returns the loader that spark-submit made for all threads. Without spark-submit there is none,
   * and a new one serves this thread and those that it starts.
   */
  private static MutableURLClassLoader sharedLoader() {
    ClassLoader ours = NameRegistration.class.getClassLoader();
    ClassLoader context =
        Objects.requireNonNullElse(Thread.currentThread().getContextClassLoader(), ours);
    MutableURLClassLoader shared = null;
    // A loader above ours could not see the superclass of an entry class.
    for (ClassLoader loader = context;
        loader != null;
        loader = loader.equals(ours) ? null : loader.getParent()) {
      if (loader instanceof MutableURLClassLoader mutable) {
        shared = mutable;
      }
    }
    if (shared == null) {
      shared = new MutableURLClassLoader(new URL[0], context);
      Thread.currentThread().setContextClassLoader(shared);
    }
    return shared;
  }

  private static final class EntryClasses extends URLStreamHandler {
    @Override
    protected URLConnection openConnection(URL url) throws IOException {
      String resource = url.getPath().substring(1);
      String name = resource.substring(0, Math.max(0, resource.indexOf('/')));
      if (!resource.equals(SparkEntryClass.resourceName(name))
          || !SparkEntryClass.isPossible(name)
          || !mayExist(name)) {
        throw new FileNotFoundException(resource);
      }
      SparkEntryClass entry =
          Settings.discovery(SparkSession.active()).findAll(name).stream()
                  .anyMatch(SourceLibrary::isFileFormat)
              ? SparkEntryClass.FILE_FORMAT
              : SparkEntryClass.TABLE;
      return new URLConnection(url) {
        @Override
        public void connect() {}

        @Override
        public InputStream getInputStream() {
          return new ByteArrayInputStream(entry.bytes(name));
        }
      };
    }

    /** A conflict or a broken package counts, so that the query fails with that cause. */
    private static boolean mayExist(String name) {
      SparkSession session = SparkSession.active();
      Discovery discovery = Settings.discovery(session);
      try {
        return discovery.find(name).isPresent()
            || (discovery.hasBrokenPackages()
                && SparkVersion.isSupported()
                && !Sessions.hasPythonSource(session, name));
      } catch (NativeSourceException conflict) {
        return true;
      }
    }
  }
}

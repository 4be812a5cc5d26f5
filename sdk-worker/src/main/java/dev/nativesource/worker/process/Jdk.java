package dev.nativesource.worker.process;

import dev.nativesource.discovery.Isolation;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the JDK for a worker. */
final class Jdk {
  private static final int FFM_VERSION = 22;
  private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(?:1\\.)?(\\d{1,4})");

  private Jdk() {}

  /** Returns its {@code java} command. */
  static Path launcher(Isolation isolation) {
    Path home = isolation.javaHome().orElseGet(() -> Path.of(System.getProperty("java.home")));
    int version = isolation.javaHome().map(Jdk::version).orElse(Runtime.version().feature());
    if (version < FFM_VERSION) {
      throw new Fault(
          ErrorCode.UNSUPPORTED_JAVA_VERSION,
          "its worker needs Java %d or later, but %s is Java %d. Set the isolation's Java home to a newer JDK"
              .formatted(FFM_VERSION, home, version));
    }
    return home.resolve("bin/java");
  }

  private static int version(Path home) {
    String problem = "the isolation's Java home " + home + " is not a JDK: ";
    try {
      Matcher version = VERSION.matcher(Files.readString(home.resolve("release")));
      if (!version.find()) {
        throw new Fault(ErrorCode.JVM_MISCONFIGURED, problem + "its release file has no version");
      }
      return Integer.parseInt(version.group(1));
    } catch (IOException e) {
      throw new Fault(ErrorCode.JVM_MISCONFIGURED, problem + e, e);
    }
  }
}

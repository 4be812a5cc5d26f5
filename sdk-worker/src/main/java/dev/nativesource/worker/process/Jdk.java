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
  private static final int OLDEST = 17;
  private static final Pattern VERSION = Pattern.compile("JAVA_VERSION=\"(?:1\\.)?(\\d{1,4})");

  private Jdk() {}

  /** Returns its {@code java} command: this JVM's own, unless the isolation names another. */
  static Path launcher(Isolation isolation) {
    isolation.javaHome().ifPresent(Jdk::check);
    return isolation
        .javaHome()
        .orElse(Path.of(System.getProperty("java.home")))
        .resolve("bin/java");
  }

  private static void check(Path home) {
    int version = version(home);
    if (version < OLDEST) {
      throw new Fault(
          ErrorCode.UNSUPPORTED_JAVA_VERSION,
          "its worker needs Java %d or later, but %s is Java %d. Leave the isolation's Java home unset, or set it to a newer JDK"
              .formatted(OLDEST, home, version));
    }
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

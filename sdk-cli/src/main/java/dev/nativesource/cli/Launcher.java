package dev.nativesource.cli;

import static java.util.Objects.requireNonNull;

import dev.nativesource.discovery.Discovery;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What the launcher script says through system properties. */
final class Launcher {
  private Launcher() {}

  /** Returns a discovery that looks among the built samples first. */
  static Discovery discovery() {
    String samples = System.getProperty("nativesource.samples");
    return Discovery.standard()
        .withDirectories(
            samples == null
                ? List.of()
                : Stream.of(samples.split(File.pathSeparator, -1)).map(Path::of).toList());
  }

  /** Returns where a distribution keeps its samples. A checkout has no such place. */
  static List<Path> samplePackages() {
    String directory = System.getProperty("nativesource.samplePackages");
    return directory == null ? List.of() : List.of(Path.of(directory));
  }

  /** Returns the samples that the launcher builds when a command names them. */
  static List<String> sampleNames() {
    return Arrays.stream(System.getProperty("nativesource.sampleNames", "").split(" ", -1))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  /** Java can only tell whether input and output are both terminals. */
  static boolean outputIsTerminal() {
    return Boolean.getBoolean("nativesource.terminal");
  }

  static boolean errorsGoToTerminal() {
    return Boolean.getBoolean("nativesource.errorTerminal");
  }

  /** Returns the directory that holds sdk-rust and include. */
  static Path sdk() {
    return Path.of(
            requireNonNull(
                System.getProperty("nativesource.sdk"), "the launcher's nativesource.sdk"))
        .toAbsolutePath();
  }
}

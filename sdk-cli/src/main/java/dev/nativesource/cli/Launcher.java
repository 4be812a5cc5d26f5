package dev.nativesource.cli;

import dev.nativesource.discovery.Discovery;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** What the launcher script says through system properties. */
final class Launcher {
  private Launcher() {}

  /** Returns a discovery that looks among the built samples first. */
  static Discovery discovery() {
    String samples = System.getProperty("nativesource.samples");
    return Discovery.standard()
        .withDirectories(samples == null ? List.of() : List.of(Path.of(samples)));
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
}

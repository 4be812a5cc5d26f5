package dev.nativesource.cli;

import dev.nativesource.discovery.Discovery;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The packages in which a command looks for sources. */
final class PackageArguments {
  @Option(
      names = "--package",
      paramLabel = "FILE_OR_DIRECTORY",
      description = "Look for sources in this package, or in the packages in this directory.")
  private List<Path> packages = new ArrayList<>();

  /** Returns where to look for one source. A user's own build wins over a packaged sample. */
  Discovery discovery(String source) {
    Discovery own = with(List.of());
    return own.findAll(source).isEmpty() ? discovery() : own;
  }

  Discovery discovery() {
    return with(Launcher.samplePackages());
  }

  private Discovery with(List<Path> samples) {
    for (Path path : packages) {
      // Otherwise a typo would silently run the sample of the same name.
      if (!Files.exists(path)) {
        throw new IllegalArgumentException("there is no package or directory " + path);
      }
    }
    return Launcher.discovery()
        .withPackages(Stream.concat(packages.stream(), samples.stream()).toList());
  }
}

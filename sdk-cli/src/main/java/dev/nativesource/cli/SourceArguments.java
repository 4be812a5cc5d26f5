package dev.nativesource.cli;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a source and give its options. */
final class SourceArguments {
  @Parameters(
      index = "0",
      paramLabel = "SOURCE",
      description = "The source's name, such as native_parquet.")
  private String name = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "PATH",
      description = "Short for -o path=PATH.")
  private @Nullable String path;

  @Option(
      names = {"-o", "--option"},
      paramLabel = "KEY=VALUE",
      description = "An option of the source.")
  private List<String> assignments = new ArrayList<>();

  @Option(
      names = "--library",
      paramLabel = "FILE",
      description = "Load the source from this shared library.")
  private @Nullable Path library;

  @Mixin private PackageArguments packages = new PackageArguments();

  NativeSource open() {
    return NativeSource.open(
        name, options(), library == null ? discovery(name) : Discovery.ofLibrary(library));
  }

  /** Returns where this command looks for a source or a sink. */
  Discovery discovery(String source) {
    return packages.discovery(source);
  }

  private Map<String, String> options() {
    return Assignments.parse("-o", assignments, path == null ? Map.of() : Map.of("path", path));
  }
}

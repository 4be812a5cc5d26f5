package dev.nativesource.cli;

import dev.nativesource.NativeSource;
import dev.nativesource.check.Conformance;
import dev.nativesource.cli.sql.TableName;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a source and give its options. */
final class SourceArguments {
  /** The grace time leaves room to abort a write before Ctrl-C ends the command. */
  private static final Isolation ISOLATION =
      Isolation.inWorker().withGraceTime(Duration.ofSeconds(5));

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
      names = "--table",
      paramLabel = "NAME",
      description = "Open this table of the source's catalog, such as sales.orders.")
  private @Nullable String table;

  @Option(
      names = "--library",
      paramLabel = "FILE",
      description = "Load the source from this shared library.")
  private @Nullable Path library;

  @Option(
      names = "--isolated",
      description = "Run libraries in worker processes, so that a crash is an ordinary error.")
  private boolean isolated;

  @Mixin private PackageArguments packages = new PackageArguments();

  NativeSource open() {
    // A source that crashes ends the command and leaves nothing to abort, so one worker will do.
    Discovery discovery = discovery(name, library, ISOLATION.withOneWorker());
    if (table == null) {
      return NativeSource.open(name, options(), discovery);
    }
    var wanted = TableName.parse(table);
    try (NativeSource source = NativeSource.open(name, options(), discovery)) {
      return source.catalog().open(wanted.namespace(), wanted.name());
    }
  }

  /** Returns where this command finds a sink, which may be given a library of its own. */
  Discovery sinkDiscovery(String sink, @Nullable Path sinkLibrary) {
    return discovery(sink, sinkLibrary, ISOLATION);
  }

  private Discovery discovery(String source, @Nullable Path file, Isolation isolation) {
    Discovery discovery = file == null ? packages.discovery(source) : Discovery.ofLibrary(file);
    return isolated ? discovery.withIsolation(isolation) : discovery;
  }

  private Map<String, String> options() {
    return Assignments.parse("-o", assignments, path == null ? Map.of() : Map.of("path", path));
  }

  /** Returns the checker for this source. It always uses workers. */
  Conformance conformance() {
    Discovery discovery = library == null ? packages.discovery(name) : Discovery.ofLibrary(library);
    if (table == null) {
      return Conformance.of(name, options(), discovery);
    }
    var wanted = TableName.parse(table);
    try (var source =
        NativeSource.open(name, options(), discovery.withIsolation(ISOLATION.withOneWorker()))) {
      Map<String, String> found =
          source
              .catalog()
              .findTable(wanted.namespace(), wanted.name())
              .orElseThrow(() -> new IllegalArgumentException("there is no table " + wanted));
      return Conformance.of(name, found, discovery);
    }
  }
}

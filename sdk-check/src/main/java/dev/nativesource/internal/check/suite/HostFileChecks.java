package dev.nativesource.internal.check.suite;

import dev.nativesource.Capability;
import dev.nativesource.check.Check;
import dev.nativesource.internal.check.host.BatchPlanner;
import dev.nativesource.internal.check.host.FilePlanner;
import dev.nativesource.internal.check.host.FileWrite;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.host.StreamPlanner;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Digest;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Gives a source locations in place of its local paths, and serves them as a host does. */
final class HostFileChecks {
  static final String HOST = "host";

  private static final List<String> PATH_OPTIONS = List.of("path", "basepath");

  private HostFileChecks() {}

  /** The columns that a source has inferred, if it was asked, and the rows that it has read. */
  private record Seen(Optional<SourceSchema> schema, Digest rows) {
    /** Returns whether the rows are known to agree, and fails if anything is known to differ. */
    boolean confirm(Seen again, String how) {
      if (!schema.equals(again.schema)) {
        throw Fault.violation("it inferred other columns " + how);
      }
      return rows.confirm(again.rows, how);
    }
  }

  /** Reads with the names that a function gives to local paths. */
  private interface Reading extends BiFunction<HostExchange, Function<Path, String>, Seen> {}

  static String reads(SourceUnderTest subject) {
    Declarations declared = subject.declared();
    declared.require(Extension.EXTENSION_HOST_FILES);
    if (!declared.plansReads() && !declared.readsFiles()) {
      throw SkipException.undeclared("reads");
    }
    if (LocalPaths.dataFiles(declared.source().options(), 1).isEmpty()) {
      throw SkipException.noLocalFile();
    }
    List<String> covered = new ArrayList<>();
    if (declared.plansReads()) {
      compare(subject, "SELECT *", (host, names) -> scan(subject, host, names))
          .ifPresent(detail -> covered.add("a scan" + detail));
    }
    if (declared.readsFiles()) {
      FilePlanner file = FileChecks.files(subject).get(0);
      compare(
              subject,
              file.describe(Request.PLAIN),
              (host, names) -> read(subject, file, host, names))
          .ifPresent(detail -> covered.add("a file" + detail));
    }
    if (covered.isEmpty()) {
      throw SkipException.noRows();
    }
    return String.join("; ", covered);
  }

  /** Returns what it has covered, or nothing if there are no rows. */
  private static Optional<String> compare(
      SourceUnderTest subject, String request, Reading reading) {
    subject.trace().request(request);
    Seen local = reading.apply(subject.host(), Path::toString);
    if (local.rows().rows() == 0) {
      return Optional.empty();
    }
    var runs =
        new HostRuns<>(
            subject,
            request + " through the host",
            null,
            (host, files) -> reading.apply(host, files::locate));
    HostRuns.Run<Seen> lent = runs.at(HOST);
    if (!lent.files().wasRead()) {
      throw Fault.violation("it read nothing through the host, and reported no error");
    }
    String note = "";
    if (holdLocation(runs, local, lent.result())) {
      note = ", whose rows hold their location and were only counted";
    } else if (!local.confirm(lent.result(), "through the host")) {
      note = ", too large to compare";
    }
    int failures = runs.failing(lent, lent.result()::confirm);
    return Optional.of(note + ", with " + Counts.of(failures, "failed request"));
  }

  /** Returns whether the rows differ from local ones as those with a column of paths would. */
  private static boolean holdLocation(HostRuns<Seen> runs, Seen local, Seen lent) {
    return !local.equals(lent)
        && local.schema().equals(lent.schema())
        && local.rows().rows() == lent.rows().rows()
        && !runs.at("elsewhere").result().equals(lent)
        && runs.at(HOST).result().equals(lent);
  }

  private static Seen scan(
      SourceUnderTest subject, HostExchange host, Function<Path, String> names) {
    SourceDefinition source = renamed(subject.declared().source(), names);
    SourceSchema schema = subject.schema();
    Optional<SourceSchema> inferred = Optional.empty();
    if (subject.target().schema() == null) {
      try (SourceHandle handle = host.driver().openSource(source)) {
        inferred = handle.inferSchema();
      }
    }
    String request = subject.trace().request();
    Planner planner =
        subject.declared().readsBatches()
            ? new BatchPlanner(source, schema)
            : StreamPlanner.ofAvailable(host, source, schema);
    subject.trace().request(request);
    return new Seen(inferred, digest(subject, planner.plan(host, Request.PLAIN).plan(), host));
  }

  private static Seen read(
      SourceUnderTest subject, FilePlanner local, HostExchange host, Function<Path, String> names) {
    String name = names.apply(Path.of(local.file()));
    var file = new FilePlanner(renamed(local.source(), names), local.schema(), name, local.size());
    Optional<SourceSchema> inferred;
    try (SourceHandle format = host.driver().openSource(file.source())) {
      inferred = format.inferFileSchema(List.of(name));
    }
    Plan plan = file.plan(host, Request.PLAIN).plan();
    if (subject.declared().companion().getFileFormat().getSplittable()) {
      long middle = file.size() / 2;
      plan = plan.withPartitions(List.of(file.range(0, middle), file.range(middle, file.size())));
    }
    return new Seen(inferred, digest(subject, plan, host));
  }

  private static Digest digest(SourceUnderTest subject, Plan plan, HostExchange host) {
    return plan.digest(host, subject.bounds().budget(plan.schema(), 1));
  }

  private static SourceDefinition renamed(SourceDefinition source, Function<Path, String> names) {
    Map<String, String> options = new HashMap<>(source.options());
    for (String key : PATH_OPTIONS) {
      options.computeIfPresent(key, (same, value) -> LocalPaths.of(value).map(names).orElse(value));
    }
    return new SourceDefinition(source.name(), options);
  }

  static String writes(SourceUnderTest subject) {
    try (var destination = new ScratchDestination(subject, Check.HOST_WRITES)) {
      destination.require(Capability.HOST_FILES, "host files");
      Path directory = destination.directoryForFiles();
      Path file = directory.resolve("lent" + destination.sink().fileFormat().fileExtension());
      RowGenerator.Group group = destination.rows().next();
      try (VectorSchemaRoot rows = destination.rows().create(group)) {
        Function<FileWrite.Ending, HostRuns<Path>> ending =
            end ->
                new HostRuns<>(
                    subject,
                    "write a file through the host, and " + end + " it",
                    directory,
                    (host, files) -> {
                      delete(file);
                      new FileWrite(
                              destination.source(), destination.rows().schema(), files.locate(file))
                          .run(host, rows, end);
                      return file;
                    });
        HostRuns<Path> commits = ending.apply(FileWrite.Ending.COMMIT);
        HostRuns.Run<Path> sound = commits.at(HOST);
        if (!sound.files().wasWritten()) {
          throw Fault.violation("it finished no file through the host, and reported no error");
        }
        boolean seen = destination.verifyFile(file, group);
        int failures =
            commits.failing(
                sound,
                (written, when) -> {
                  if (!Files.exists(written) || destination.verifyFile(written, group) != seen) {
                    throw Fault.violation("its commit left no whole file " + when);
                  }
                });
        if (ending.apply(FileWrite.Ending.ABORT).at(HOST).files().wasWritten()) {
          throw Fault.violation("it finished the file, which replaces one that a store has there");
        }
        return (seen ? "a file" : "a file that cannot be read back")
            + ", an aborted one and "
            + Counts.of(failures, "failed request");
      } finally {
        delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void delete(Path file) {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

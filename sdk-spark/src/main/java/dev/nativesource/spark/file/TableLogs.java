package dev.nativesource.spark.file;

import static java.util.stream.Collectors.toSet;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.error.NativeSparkException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.sinks.FileStreamSink;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.ThreadUtils;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Recognises tables that record their files in a log, and whose directories therefore also hold
 * deleted and uncommitted rows. Spark's listing hides the logs, so each directory is asked.
 */
final class TableLogs {
  private static final String IGNORE = "ignoreTableLog";
  private static final int THREADS = 16;

  private enum Kind {
    DELTA("_delta_log", "a Delta Lake table"),
    STREAM(FileStreamSink.metadataDir(), "the output of a Spark streaming query"),
    HUDI(".hoodie", "a Hudi table"),
    ICEBERG("metadata", "an Iceberg table");

    final String log;
    final String description;

    Kind(String log, String description) {
      this.log = log;
      this.description = description;
    }
  }

  /** A directory to examine, for the sake of itself or of one below it. */
  private record Probe(FileSystem system, Path directory, Path wanted) {}

  private final SQLConf conf;
  private final Configuration hadoop;
  private final Set<Kind> kinds = EnumSet.allOf(Kind.class);

  TableLogs(SparkSession session, scala.collection.immutable.Map<String, String> options) {
    conf = session.sessionState().conf();
    hadoop = session.sessionState().newHadoopConfWithOptions(options);
    if (Boolean.parseBoolean(SparkOptions.all(options).get(IGNORE))) {
      kinds.clear();
    } else if (conf.fileStreamSinkMetadataIgnored()) {
      allowStreamOutput();
    }
  }

  /** Says that Spark has taken the files from a stream's log. */
  void allowStreamOutput() {
    kinds.remove(Kind.STREAM);
  }

  /** Does so if Spark takes the files of these paths from a stream's log. */
  void allowStreamOutputAt(List<String> paths) {
    if (FileStreamSink.hasMetadata(CollectionConverters.asScala(paths).toSeq(), hadoop, conf)) {
      allowStreamOutput();
    }
  }

  Configuration hadoop() {
    return hadoop;
  }

  /** Fails if one of the directories is such a table, or lies in one. */
  void check(Collection<Path> directories, String verb) {
    if (kinds.isEmpty() || directories.isEmpty()) {
      return;
    }
    var probes = CollectionConverters.asScala(probes(directories)).toSeq();
    CollectionConverters.asJava(ThreadUtils.parmap(probes, "table-logs", THREADS, this::examine))
        .stream()
        .flatMap(Optional::stream)
        .findFirst()
        .ifPresent(
            reason -> {
              throw new NativeSparkException(
                  "Cannot %s %s. Use that table's own format, or set the option '%s' to true to %1$s"
                          .formatted(verb, reason, IGNORE)
                      + " its files whatever the log says");
            });
  }

  /** Each directory comes once, however many of the others are below it. */
  private List<Probe> probes(Collection<Path> directories) {
    Map<URI, FileSystem> systems = new HashMap<>();
    Set<Path> seen = new HashSet<>();
    List<Probe> probes = new ArrayList<>();
    try {
      for (Path wanted : directories) {
        for (Path spelling : LocalFile.spellings(wanted)) {
          URI root = spelling.toUri().resolve("/");
          FileSystem system = systems.get(root);
          if (system == null) {
            system = spelling.getFileSystem(hadoop);
            systems.put(root, system);
          }
          for (Path next = spelling; next != null && seen.add(next); next = next.getParent()) {
            probes.add(new Probe(system, next, wanted));
          }
        }
      }
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
    return probes;
  }

  private Optional<String> examine(Probe probe) {
    FileSystem system = probe.system();
    Path directory = probe.directory();
    try {
      // One remote call answers for all kinds, but a directory further up may be of any size.
      Set<String> names =
          directory.equals(probe.wanted()) && !LocalFile.isLocal(directory)
              ? names(system, directory)
              : null;
      for (Kind kind : kinds) {
        var log = new Path(directory, kind.log);
        if ((names == null ? system.exists(log) : names.contains(kind.log))
            && (kind != Kind.ICEBERG || isIcebergLog(names(system, log)))) {
          return Optional.of(
              "%s: it is part of %s, whose files are recorded in %s"
                  .formatted(probe.wanted(), kind.description, log));
        }
      }
      return Optional.empty();
    } catch (FileNotFoundException | AccessControlException | AccessDeniedException outOfSight) {
      // A user may well have access to nothing above the data.
      return Optional.empty();
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  private static Set<String> names(FileSystem system, Path directory) throws IOException {
    return Stream.of(system.listStatus(directory))
        .map(entry -> entry.getPath().getName())
        .collect(toSet());
  }

  /** A directory of data may have that log's name too. */
  private static boolean isIcebergLog(Set<String> names) {
    return names.stream().anyMatch(name -> name.matches(".*\\.metadata\\.json(\\.gz)?"));
  }
}

package dev.nativesource.spark.file;

import static java.util.stream.Collectors.toSet;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.SparkUtils;
import dev.nativesource.spark.version.Streams;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Recognises tables that record their files in a log, and whose directories therefore also hold
 * deleted and uncommitted rows. Spark's listing hides the logs, so each directory is asked.
 */
final class TableLogs {
  private static final String IGNORE = "ignoreTableLog";

  private enum Kind {
    DELTA("_delta_log", "a Delta Lake table"),
    STREAM(Streams.LOG_DIRECTORY, "the output of a Spark streaming query"),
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

  private record Log(Kind kind, Path path, Path wanted) {}

  /**
   * The remote directories that had no log, for each of Spark's listings. A log that comes later
   * says nothing about the files of that listing, and a refresh makes another.
   */
  private static final Map<Object, Set<Path>> CLEARED =
      Collections.synchronizedMap(
          new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD));

  private final SQLConf conf;
  private final Configuration hadoop;
  private final Set<Kind> kinds = EnumSet.allOf(Kind.class);
  private final Listings listings = new Listings();
  private Set<Path> cleared = ConcurrentHashMap.newKeySet();
  private List<String> loaded = List.of();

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
    loaded = paths;
  }

  /** Spares the scans of a listing the directories that have been examined. */
  void vouchFor(InMemoryFileIndex index) {
    cleared = CLEARED.computeIfAbsent(index.leafFiles(), unused -> cleared);
  }

  Listings listings() {
    return listings;
  }

  Configuration hadoop() {
    return hadoop;
  }

  /** Fails if one of the directories is such a table, or lies in one. */
  void check(Collection<Path> directories, String verb) {
    List<Probe> probes = kinds.isEmpty() ? List.of() : probes(directories);
    if (probes.isEmpty()) {
      return;
    }
    var answers = SparkUtils.inParallel("table-logs", probes, this::examine);
    List<Log> found = answers.stream().flatMap(List::stream).toList();
    boolean logIsRead = found.stream().anyMatch(log -> log.kind() == Kind.STREAM) && isLogRead();
    for (Log log : found) {
      if (log.kind() != Kind.STREAM || !logIsRead) {
        throw NativeSparkException.raise(
            ("Cannot %s %s: it is part of %s, whose files are recorded in %s. Use that table's own"
                    + " format, or set the option '%s' to true to %1$s its files whatever the log"
                    + " says")
                .formatted(verb, log.wanted(), log.kind().description, log.path(), IGNORE));
      }
    }
    if (found.isEmpty()) {
      probes.stream()
          .map(Probe::directory)
          .filter(directory -> !LocalFile.isLocal(directory))
          .forEach(cleared::add);
    }
  }

  private boolean isLogRead() {
    return Streams.hasLog(loaded, hadoop, conf);
  }

  /** Each directory comes once, however many of the others are below it. */
  private List<Probe> probes(Collection<Path> directories) {
    Map<URI, FileSystem> systems = new HashMap<>();
    Set<Path> seen = new HashSet<>(cleared);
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

  private List<Log> examine(Probe probe) {
    List<Log> found = new ArrayList<>();
    try {
      Listings.Listing whole = wholeListing(probe);
      for (Kind kind : kinds) {
        var log = new Path(probe.directory(), kind.log);
        if ((whole == null ? probe.system().exists(log) : whole.has(kind.log))
            && (kind != Kind.ICEBERG || isIcebergLog(names(probe.system(), log)))) {
          found.add(new Log(kind, log, probe.wanted()));
        }
      }
    } catch (FileNotFoundException | AccessControlException | AccessDeniedException outOfSight) {
      // A user may well have access to nothing above the data.
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
    return found;
  }

  /** One remote call answers for all kinds. Returns null if each must be asked for by its name. */
  private Listings.@Nullable Listing wholeListing(Probe probe) throws IOException {
    if (LocalFile.isLocal(probe.directory())) {
      return null;
    }
    try {
      Listings.Listing listing = listings.of(probe.system(), probe.directory());
      return listing.isWhole() ? listing : null;
    } catch (AccessControlException | AccessDeniedException unlisted) {
      // A user may enter a directory without the right to list it.
      return null;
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

package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.version.Load;
import dev.nativesource.spark.version.Plans;
import dev.nativesource.spark.version.Scala;
import dev.nativesource.spark.version.SparkUtils;
import dev.nativesource.spark.version.Streams;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.collection.immutable.Map;

/**
 * Looks for {@link TableLogs} at the paths that a query names, before Spark lists them. Afterwards
 * nothing tells a glob's matches from files that were named, and Spark may have failed on the
 * table's layout without saying what it is. {@link CheckedIndex} examines what lies below.
 */
final class NamedPathCheck {
  private final TableLogs logs;
  private final Listings listings;
  private final List<Path> directories = new ArrayList<>();

  /** The paths that exist, are no globs and have no stream's log. */
  private final List<Path> plain = new ArrayList<>();

  /** Until the first data is found. */
  private boolean descending;

  private NamedPathCheck(SparkSession session, Map<String, String> options) {
    logs = new TableLogs(session, options);
    listings = logs.listings();
  }

  static Rule<LogicalPlan> rule(SparkSession session) {
    return new EachNode(node -> check(session, node));
  }

  private static LogicalPlan check(SparkSession session, LogicalPlan node) {
    Load load = Plans.load(node).orElse(null);
    if (load != null && NativeFileFormat.isNamed(load.format(), session)) {
      List<String> paths = new ArrayList<>(load.paths());
      load.options().get("path").foreach(paths::add);
      var check = new NamedPathCheck(session, load.options());
      check.run(paths, load.isStreaming());
      if (!load.isStreaming()
          && paths.size() == 1
          && !load.options().contains("paths")
          && check.plain.stream().anyMatch(root -> !LocalFile.isLocal(root))) {
        return RemoteLoad.resolve(session, load, paths.get(0), check.plain.get(0), check.logs);
      }
    } else if (!Plans.showPaths()) {
      checkListed(session, node);
    } else if (node instanceof UnresolvedRelation table
        && table.multipartIdentifier().size() == 2) {
      String path = table.multipartIdentifier().last();
      // A plain word is a table's name far more often than not, and finding a format takes time.
      if (!path.matches("\\w*")
          && NativeFileFormat.isNamed(table.multipartIdentifier().head(), session)) {
        check(session, List.of(path), Scala.map(table.options()));
      }
    }
    return node;
  }

  /** Spark 3.5 has listed a relation's paths before any rule runs, and keeps only a single one. */
  private static void checkListed(SparkSession session, LogicalPlan node) {
    if (node instanceof LogicalRelation leaf
        && leaf.catalogTable().isEmpty()
        && !leaf.isStreaming()
        && leaf.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof NativeFileFormat) {
      List<String> paths =
          files.options().contains("path")
              ? List.of(files.options().apply("path"))
              : Scala.asJava(files.location().rootPaths()).stream()
                  .map(Path::toString)
                  .filter(root -> !isGlob(root))
                  .toList();
      var check = new NamedPathCheck(session, files.options());
      if (files.location() instanceof InMemoryFileIndex listing) {
        check.logs.vouchFor(listing);
      }
      check.run(paths, /* streaming= */ false);
    }
    DataSource stream = Streams.source(node).orElse(null);
    if (stream != null && NativeFileFormat.class.isAssignableFrom(stream.providingClass())) {
      var options = CaseInsensitiveMap$.MODULE$.apply(stream.options());
      new NamedPathCheck(session, options)
          .run(Scala.asJava(options.get("path")).stream().toList(), /* streaming= */ true);
    }
  }

  static void check(SparkSession session, List<String> paths, Map<String, String> options) {
    new NamedPathCheck(session, options).run(paths, /* streaming= */ false);
  }

  private void run(List<String> paths, boolean streaming) {
    logs.allowStreamOutputAt(paths);
    // A stream's directory may be empty for now, except for that stream's own output.
    descending = !streaming;
    try {
      for (String path : paths) {
        if (isGlob(path)) {
          addGlob(new Path(path));
        } else if (!path.isEmpty() && (descending || paths.size() == 1)) {
          add(new Path(path));
        }
      }
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
    logs.check(directories.stream().distinct().toList(), "read");
  }

  private void addGlob(Path glob) throws IOException {
    FileSystem system = glob.getFileSystem(logs.hadoop());
    for (FileStatus match :
        Objects.requireNonNullElse(system.globStatus(glob), new FileStatus[0])) {
      directories.add(match.isDirectory() ? match.getPath() : match.getPath().getParent());
      descending = descending && match.isDirectory() && !descend(system, match.getPath());
    }
  }

  private void add(Path given) throws IOException {
    FileSystem system = given.getFileSystem(logs.hadoop());
    Path path = system.makeQualified(given);
    Listings.Listing listing = list(system, path).orElse(null);
    if (listing == null) {
      return;
    }
    if (!listing.isOfFile()) {
      directories.add(path);
    }
    descending = descending && !listing.isOfFile() && !descend(system, path);
    if (listing.isWhole() && !listing.has(Streams.LOG_DIRECTORY)) {
      plain.add(path);
    }
  }

  private Optional<Listings.Listing> list(FileSystem system, Path path) {
    try {
      return Optional.of(listings.of(system, path));
    } catch (IOException unlisted) {
      // Spark's own listing reports it, or passes over it.
      return Optional.empty();
    }
  }

  /**
   * Adds the directories on the way to the first data, and returns whether there is any. In a
   * directory of tables, Spark would find no schema or conflicting layouts, and fail before a scan.
   */
  private boolean descend(FileSystem system, Path directory) {
    List<Path> children = new ArrayList<>();
    for (FileStatus entry :
        list(system, directory).map(Listings.Listing::entries).orElse(List.of())) {
      String name = entry.getPath().getName();
      if (name.contains("=") || !(name.startsWith("_") || name.startsWith("."))) {
        if (entry.isFile() || name.contains("=")) {
          return true;
        }
        children.add(entry.getPath());
      }
    }
    for (Path child : children) {
      directories.add(child);
      if (descend(system, child)) {
        return true;
      }
    }
    return false;
  }

  static boolean isGlob(String path) {
    return !path.isEmpty() && SparkUtils.isGlob(new Path(path));
  }
}

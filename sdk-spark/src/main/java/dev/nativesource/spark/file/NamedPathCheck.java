package dev.nativesource.spark.file;

import dev.nativesource.spark.Errors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.collection.immutable.Map;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Looks for {@link TableLogs} at the paths that a query names, before Spark lists them. Afterwards
 * nothing tells a glob's matches from files that were named, and Spark may have failed on the
 * table's layout without saying what it is. {@link CheckedIndex} examines what lies below.
 */
final class NamedPathCheck {
  private NamedPathCheck() {}

  static Rule<LogicalPlan> rule(SparkSession session) {
    return new EachNode(node -> check(session, node));
  }

  private static LogicalPlan check(SparkSession session, LogicalPlan node) {
    if (node instanceof UnresolvedDataSource load
        && NativeFileFormat.isNamed(load.format(), session)) {
      List<String> paths = new ArrayList<>(CollectionConverters.asJava(load.paths()));
      load.options().get("path").foreach(paths::add);
      check(session, paths, load.options(), load.isStreaming());
    } else if (node instanceof UnresolvedRelation table
        && table.multipartIdentifier().size() == 2) {
      String path = table.multipartIdentifier().last();
      // A plain word is a table's name far more often than not, and finding a format takes time.
      if (!path.matches("\\w*")
          && NativeFileFormat.isNamed(table.multipartIdentifier().head(), session)) {
        check(session, List.of(path), Map.from(CollectionConverters.asScala(table.options())));
      }
    }
    return node;
  }

  static void check(SparkSession session, List<String> paths, Map<String, String> options) {
    check(session, paths, options, /* streaming= */ false);
  }

  private static void check(
      SparkSession session, List<String> paths, Map<String, String> options, boolean streaming) {
    var logs = new TableLogs(session, options);
    logs.allowStreamOutputAt(paths);
    List<Path> directories = new ArrayList<>();
    // A stream's directory may be empty for now, except for that stream's own output.
    boolean descending = !streaming;
    try {
      for (String path : paths) {
        boolean glob = isGlob(path);
        if (!path.isEmpty() && (glob || descending || paths.size() == 1)) {
          var given = new Path(path);
          FileSystem system = given.getFileSystem(logs.hadoop());
          for (FileStatus match :
              Objects.requireNonNullElse(system.globStatus(given), new FileStatus[0])) {
            if (match.isDirectory() || glob) {
              directories.add(match.isDirectory() ? match.getPath() : match.getPath().getParent());
            }
            descending =
                descending && match.isDirectory() && !descend(system, match.getPath(), directories);
          }
        }
      }
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
    logs.check(directories.stream().distinct().toList(), "read");
  }

  /**
   * Adds the directories on the way to the first data, and returns whether there is any. In a
   * directory of tables, Spark would find no schema or conflicting layouts, and fail before a scan.
   */
  private static boolean descend(FileSystem system, Path directory, List<Path> passed) {
    List<Path> plain = new ArrayList<>();
    try {
      for (var entries = system.listStatusIterator(directory); entries.hasNext(); ) {
        FileStatus entry = entries.next();
        String name = entry.getPath().getName();
        if (name.contains("=") || !(name.startsWith("_") || name.startsWith("."))) {
          if (entry.isFile() || name.contains("=")) {
            return true;
          }
          plain.add(entry.getPath());
        }
      }
    } catch (IOException unlisted) {
      // Spark's own listing reports it, or passes over it.
      return false;
    }
    for (Path child : plain) {
      passed.add(child);
      if (descend(system, child, passed)) {
        return true;
      }
    }
    return false;
  }

  static boolean isGlob(String path) {
    return !path.isEmpty() && SparkHadoopUtil.get().isGlobPath(new Path(path));
  }
}

package dev.nativesource.spark.file;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The first entries of directories, for which a file system is asked once. Thread-safe. */
final class Listings {
  /** A page of S3 and of HDFS. A directory above a table may be of any size. */
  private static final int MOST_ENTRIES = 1000;

  /** As in Hadoop, the entries of a file are the file itself. */
  record Listing(Path path, List<FileStatus> entries) {
    boolean isWhole() {
      return entries.size() < MOST_ENTRIES;
    }

    boolean isOfFile() {
      return entries.size() == 1 && entries.get(0).getPath().depth() == path.depth();
    }

    boolean has(String name) {
      return entries.stream().anyMatch(entry -> entry.getPath().getName().equals(name));
    }
  }

  private final Map<Path, Listing> known = new ConcurrentHashMap<>();

  Listing of(FileSystem system, Path path) throws IOException {
    Listing listing = known.get(path);
    if (listing == null) {
      List<FileStatus> entries = new ArrayList<>();
      for (var all = system.listStatusIterator(path);
          entries.size() < MOST_ENTRIES && all.hasNext(); ) {
        entries.add(all.next());
      }
      listing = new Listing(path, entries);
      known.put(path, listing);
    }
    return listing;
  }
}

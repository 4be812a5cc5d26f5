package dev.nativesource.trino.files;

import com.google.common.base.CharMatcher;
import dev.nativesource.io.DatedInputFile;
import dev.nativesource.io.FileStatus;
import io.trino.filesystem.FileEntry;
import io.trino.filesystem.FileIterator;
import io.trino.filesystem.Location;
import io.trino.filesystem.TrinoFileSystem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Lists a directory whose location ends in a slash. Trino lists files only at every depth. */
final class Listings {
  /** What S3 gives for one request. */
  private static final int PAGE_ENTRIES = 1000;

  /** Sorts after nearly every name, and is ASCII as Trino demands. */
  private static final String LATE_NAME = "~~";

  private Listings() {}

  static List<FileStatus> descendants(TrinoFileSystem system, Location directory)
      throws IOException {
    List<FileStatus> found = new ArrayList<>();
    for (FileIterator files = system.listFiles(directory); files.hasNext(); ) {
      found.add(describe(files.next()));
    }
    return found;
  }

  /** Jumps over the rest of a subdirectory once it has filled a page. */
  static List<FileStatus> children(TrinoFileSystem system, Location directory) throws IOException {
    List<FileStatus> found = new ArrayList<>();
    Map<String, Integer> sizes = new HashMap<>();
    for (FileIterator files = system.listFiles(directory); files.hasNext(); ) {
      FileEntry file = files.next();
      String name = file.location().toString().substring(directory.toString().length());
      int slash = name.indexOf('/');
      if (slash < 0) {
        found.add(describe(file));
        continue;
      }
      String child = name.substring(0, slash);
      if (sizes.merge(child, 1, Integer::sum) == PAGE_ENTRIES
          && CharMatcher.ascii().matchesAllOf(child)) {
        files = system.listFilesStartingFrom(directory, child + "/" + LATE_NAME);
      }
    }
    // Two slashes in a row make no directory that a location could name.
    sizes.remove("");
    sizes.keySet().forEach(child -> found.add(FileStatus.ofDirectory(directory + child)));
    return found;
  }

  private static FileStatus describe(FileEntry file) {
    return DatedInputFile.status(file.location().toString(), file.length(), file.lastModified());
  }
}

package dev.nativesource.flink.files;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.UUID;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** HDFS, whose renames are atomic. */
final class HdfsStore extends Store {
  HdfsStore(FileSystem system) {
    super(system);
  }

  @Override
  boolean hasAtomicRename() {
    return true;
  }

  /**
   * Flink has only the rename that moves its source into a directory that is in its way. So the
   * source takes its new name in a private directory, and is then moved into the target's parent.
   * HDFS refuses that if the name is taken.
   */
  @Override
  void rename(Path from, Path to) throws IOException {
    var stopover = new Path(from.getParent() + "/.nativesource-rename-" + UUID.randomUUID());
    var renamed = new Path(stopover + "/" + to.getName());
    system.mkdirs(to.getParent());
    system.mkdirs(stopover);
    try {
      move(from, renamed);
      try {
        move(renamed, to.getParent());
      } catch (IOException e) {
        if (system.rename(renamed, from) && system.exists(to)) {
          throw new FileAlreadyExistsException(to.toString());
        }
        throw e;
      }
    } finally {
      discardIfEmpty(stopover);
    }
  }

  private void discardIfEmpty(Path stopover) {
    try {
      system.delete(stopover, false);
    } catch (IOException e) {
      // The outcome of the rename is what counts, and readers pass over a hidden directory.
    }
  }
}

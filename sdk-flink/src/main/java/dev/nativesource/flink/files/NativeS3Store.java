package dev.nativesource.flink.files;

import dev.nativesource.io.OutputFile;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystem.WriteMode;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.RecoverableFsDataOutputStream;
import org.apache.flink.core.fs.RecoverableWriter;

/**
 * The plugin flink-s3-fs-native. Its plain stream first deletes the file that it replaces, so files
 * go through its recoverable writer. It sees an empty file only in a listing.
 */
final class NativeS3Store extends Store {
  NativeS3Store(FileSystem system) {
    super(system);
  }

  @Override
  boolean hasAtomicCreate() {
    return true;
  }

  @Override
  Optional<FileStatus> status(Path path) throws IOException {
    Optional<FileStatus> found = super.status(path);
    return found.isPresent()
        ? found
        : children(path.getParent()).stream()
            .filter(sibling -> !sibling.isDir() && sibling.getPath().equals(path))
            .findAny();
  }

  @Override
  OutputFile create(Path path) throws IOException {
    RecoverableWriter writer = system.createRecoverableWriter();
    RecoverableFsDataOutputStream upload = writer.open(path);
    RecoverableWriter.ResumeRecoverable start = upload.persist();
    return new StreamOutput<>(upload) {
      private boolean committing;

      @Override
      public void finish() throws IOException {
        if (stream.getPos() == 0) {
          // The writer cannot commit an empty file.
          stream.close();
          system.create(path, WriteMode.NO_OVERWRITE).close();
        } else {
          committing = true;
          stream.closeForCommit().commit();
        }
      }

      // Closing a stream aborts its upload, unless it has been closed for a commit.
      @Override
      public void abort() throws IOException {
        (committing ? writer.recover(start) : stream).close();
      }
    };
  }

  @Override
  void delete(Path path) throws IOException {
    Optional<FileStatus> found = status(path);
    if (found.isPresent()) {
      delete(found.get());
    }
  }

  private void delete(FileStatus entry) throws IOException {
    if (entry.isDir()) {
      for (FileStatus child : children(entry.getPath())) {
        delete(child);
      }
      return;
    }
    if (entry.getLen() == 0) {
      // The plugin deletes only what it can see.
      try (FSDataOutputStream filler = system.create(entry.getPath(), WriteMode.OVERWRITE)) {
        filler.write(0);
      }
    }
    system.delete(entry.getPath(), false);
  }
}

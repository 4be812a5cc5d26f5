package dev.nativesource.flink.files;

import dev.nativesource.io.OutputFile;
import java.io.IOException;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystem.WriteMode;
import org.apache.flink.core.fs.Path;

/** The plugin flink-s3-fs-hadoop. Its recoverable writer cannot abort an upload, but S3A can. */
final class HadoopS3Store extends Store {
  HadoopS3Store(FileSystem system) {
    super(system);
  }

  @Override
  boolean hasAtomicCreate() {
    return true;
  }

  @Override
  OutputFile create(Path path) throws IOException {
    return new StreamOutput<>(system.create(path, WriteMode.OVERWRITE)) {
      @Override
      public void abort() throws IOException {
        try {
          Object upload = stream.getClass().getMethod("getHadoopOutputStream").invoke(stream);
          upload.getClass().getMethod("abort").invoke(upload);
        } catch (ReflectiveOperationException e) {
          throw new IOException("the upload could not be aborted", e);
        }
      }
    };
  }
}

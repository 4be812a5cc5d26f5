package dev.nativesource.spark.hadoop;

import java.io.Serial;
import java.nio.file.FileSystemException;

/** A file is not the version that was listed. */
public final class ChangedFileException extends FileSystemException {
  @Serial private static final long serialVersionUID = 1;

  ChangedFileException(String location) {
    super(location, null, "it changed after it was listed");
  }
}

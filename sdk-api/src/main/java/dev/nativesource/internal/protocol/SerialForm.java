package dev.nativesource.internal.protocol;

import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.scan.Partition;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.TaskWriterFactory;
import java.io.Serial;
import java.io.Serializable;

/** What Java serialization writes in place of a stored value. Its name and fields never change. */
@SuppressWarnings("ArrayRecordComponent") // It exists only inside an object stream.
public record SerialForm(StoredFormat format, byte[] bytes) implements Serializable {
  @Serial
  private Object readResolve() {
    return switch (format) {
      case PARTITION -> Partition.fromBytes(bytes);
      case TASK_WRITER_FACTORY -> TaskWriterFactory.fromBytes(bytes);
      case COMMIT_MESSAGE -> CommitMessage.fromBytes(bytes);
      case FILE_READER_FACTORY -> FileReaderFactory.fromBytes(bytes);
      case FILE_WRITER_FACTORY -> FileWriterFactory.fromBytes(bytes);
      case SIBLING -> throw new IllegalArgumentException("A partition needs its plan");
    };
  }
}

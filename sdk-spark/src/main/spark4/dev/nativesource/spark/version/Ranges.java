package dev.nativesource.spark.version;

import dev.nativesource.io.InputFile.Range;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.util.functional.FutureIO;

/** Hadoop's vectored read. */
public final class Ranges {
  private Ranges() {}

  /** Takes ranges that fit an array, in order and without overlaps. */
  public static void fetch(FSDataInputStream stream, List<Range> ranges) throws IOException {
    List<FileRange> asked =
        ranges.stream()
            .map(range -> FileRange.createFileRange(range.offset(), range.length()))
            .toList();
    stream.readVectored(asked, ByteBuffer::allocate);
    for (int i = 0; i < asked.size(); i++) {
      ranges.get(i).target().write(FutureIO.awaitFuture(asked.get(i).getData()));
    }
  }
}

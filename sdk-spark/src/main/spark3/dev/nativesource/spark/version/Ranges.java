package dev.nativesource.spark.version;

import dev.nativesource.io.InputFile.Range;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;

/** The Hadoop of Spark 3.5 has no vectored reads, so it fetches one range at a time. */
public final class Ranges {
  private Ranges() {}

  /** Takes ranges that fit an array, in order and without overlaps. */
  public static void fetch(FSDataInputStream stream, List<Range> ranges) throws IOException {
    for (Range range : ranges) {
      var bytes = new byte[range.length()];
      stream.readFully(range.offset(), bytes);
      range.target().write(ByteBuffer.wrap(bytes));
    }
  }
}

package dev.nativesource.spark.hadoop;

import dev.nativesource.io.InputFile.Range;
import dev.nativesource.spark.version.Ranges;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;

/**
 * Reads ranges with Hadoop's vectored call, which asks a store for exactly those bytes, several
 * ranges at a time. It fills heap buffers, because it may go on writing after a read has failed.
 */
final class VectoredReads {
  /** A longer range is fetched in pieces, side by side, and each shows that the read advances. */
  private static final int PIECE_BYTES = 16 << 20;

  /** The most that one read holds on the heap. */
  private static final int ROUND_BYTES = 64 << 20;

  private VectoredReads() {}

  static void read(FSDataInputStream stream, List<Range> ranges) throws IOException {
    List<Range> round = new ArrayList<>();
    long bytes = 0;
    long end = 0;
    for (Range piece : pieces(ranges)) {
      // Hadoop refuses ranges that overlap.
      if (piece.offset() < end || bytes + piece.length() > ROUND_BYTES) {
        Ranges.fetch(stream, round);
        round.clear();
        bytes = 0;
      }
      round.add(piece);
      bytes += piece.length();
      end = piece.offset() + piece.length();
    }
    Ranges.fetch(stream, round);
  }

  private static List<Range> pieces(List<Range> ranges) {
    List<Range> pieces = new ArrayList<>();
    for (Range range : ranges) {
      for (long done = 0; done < range.length(); done += PIECE_BYTES) {
        int length = (int) Math.min(PIECE_BYTES, range.length() - done);
        pieces.add(new Range(range.offset() + done, length, range.target()));
      }
    }
    pieces.sort(Comparator.comparingLong(Range::offset));
    return pieces;
  }
}

package dev.nativesource.spark.file;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.util.DataChecksum;

/** The hidden file in which Hadoop keeps the checksums of a local one. */
final class Checksums {
  private static final int PIECE_BYTES = 128 << 10;

  /** After a magic number, the header says how many bytes each checksum covers. */
  private static final int CHUNK_BYTES_POSITION = 4;

  private Checksums() {}

  static Path of(Path file) {
    return file.resolveSibling("." + file.getFileName() + ".crc");
  }

  /** Adds the checksums of a file's contents to the header that Hadoop wrote, if it wrote one. */
  static void complete(Path file) throws IOException {
    if (Files.notExists(of(file))) {
      return;
    }
    int chunkBytes = ByteBuffer.wrap(Files.readAllBytes(of(file))).getInt(CHUNK_BYTES_POSITION);
    var checksum = DataChecksum.newDataChecksum(DataChecksum.Type.CRC32, chunkBytes);
    var piece = new byte[Math.max(1, PIECE_BYTES / chunkBytes) * chunkBytes];
    var sums = new byte[checksum.getChecksumSize(piece.length)];
    try (InputStream in = Files.newInputStream(file);
        OutputStream out = Files.newOutputStream(of(file), APPEND)) {
      for (int length; (length = in.readNBytes(piece, 0, piece.length)) > 0; ) {
        checksum.calculateChunkedSums(piece, 0, length, sums, 0);
        out.write(sums, 0, checksum.getChecksumSize(length));
      }
    }
  }
}

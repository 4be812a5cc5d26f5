package dev.nativesource.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.internal.protobuf.InvalidProtocolBufferException;
import dev.nativesource.internal.protobuf.MessageLite;
import dev.nativesource.internal.protobuf.Parser;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * Frames a stored value: three letters for its kind, one byte for its version, its message, and a
 * CRC-32C of all that. A message that is cut between two fields still parses, so without the
 * checksum a partition could lose its filter unnoticed.
 */
public enum StoredFormat {
  PARTITION("NSP", "partition", 4),
  TASK_WRITER_FACTORY("NSF", "task writer factory", 3),
  COMMIT_MESSAGE("NSC", "commit message", 1),
  FILE_READER_FACTORY("NSR", "file reader factory", 3),
  FILE_WRITER_FACTORY("NSW", "file writer factory", 3),
  SIBLING("NSS", "partition without its plan", 1);

  private static final int HEADER = 4;

  private final String magic;
  private final String description;
  private final int latestVersion;

  StoredFormat(String magic, String description, int latestVersion) {
    this.magic = magic;
    this.description = description;
    this.latestVersion = latestVersion;
  }

  /** Frames a message that has only the fields of version 1. */
  public byte[] encode(MessageLite message) {
    return encode(message, 1);
  }

  public byte[] encode(MessageLite message, int version) {
    ByteBuffer out = ByteBuffer.allocate(HEADER + message.getSerializedSize() + Integer.BYTES);
    out.put(magic.getBytes(UTF_8)).put((byte) version).put(message.toByteArray());
    return out.putInt(checksum(out.array(), out.position())).array();
  }

  public <T> T decode(Parser<T> parser, byte[] bytes) {
    int end = bytes.length - Integer.BYTES;
    if (end < HEADER || !new String(bytes, 0, magic.length(), UTF_8).equals(magic)) {
      throw new IllegalArgumentException("These bytes are not a NativeSource " + description);
    }
    int version = bytes[HEADER - 1];
    if (version < 1 || version > latestVersion) {
      throw new IllegalArgumentException(
          "This %s has format version %d, and this release reads up to version %d"
              .formatted(description, version, latestVersion));
    }
    String damaged = "This " + description + " is damaged or cut short";
    if (ByteBuffer.wrap(bytes).getInt(end) != checksum(bytes, end)) {
      throw new IllegalArgumentException(damaged);
    }
    try {
      return parser.parseFrom(bytes, HEADER, end - HEADER);
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalArgumentException(damaged, e);
    }
  }

  private static int checksum(byte[] bytes, int length) {
    var crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}

package dev.nativesource.internal.binding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.UUID;

/** Strings, binaries and UUIDs are ordered by their unsigned bytes. */
public final class ByteStrings {
  private ByteStrings() {}

  /** Returns what a column stores for a {@code String}, a {@code UUID} or a {@code byte[]}. */
  public static byte[] of(Object value) {
    if (value instanceof UUID id) {
      return ByteBuffer.allocate(2 * Long.BYTES)
          .putLong(id.getMostSignificantBits())
          .putLong(id.getLeastSignificantBits())
          .array();
    }
    return value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
  }
}

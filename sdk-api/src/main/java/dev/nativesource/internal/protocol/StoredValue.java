package dev.nativesource.internal.protocol;

import java.io.Serial;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A value that is its stored bytes: for equality, and for Java serialization too. */
public abstract class StoredValue implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private final transient StoredFormat format;

  protected StoredValue(StoredFormat format) {
    this.format = format;
  }

  public abstract byte[] toBytes();

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof StoredValue that && Arrays.equals(toBytes(), that.toBytes());
  }

  @Override
  public final int hashCode() {
    byte[] bytes = toBytes();
    // They end with their own checksum.
    return ByteBuffer.wrap(bytes).getInt(bytes.length - Integer.BYTES);
  }

  @Serial
  protected final Object writeReplace() {
    return new SerialForm(format, toBytes());
  }
}

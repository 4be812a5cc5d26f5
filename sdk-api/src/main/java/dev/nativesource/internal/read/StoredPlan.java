package dev.nativesource.internal.read;

import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.wire.Stored;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.util.zip.CRC32C;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A plan as each of its partitions stores it. Immutable. A large plan is encoded and compressed
 * once, and decoded once, however many partitions it has.
 */
final class StoredPlan {
  private static final int MAX_PLAIN_BYTES = 16 << 10;
  private static final int DEFLATED_VERSION = 2;
  private static final int ARROW_SCHEMA_VERSION = 3;
  private static final int EXTENDED_VERSION = 4;

  /** The last large plan that was restored. The next partition is likely to have it too. */
  private static volatile SoftReference<@Nullable Restored> last = new SoftReference<>(null);

  private record Restored(ByteString deflated, ReadPlan plan) {}

  /** Tells this plan from another. It does not depend on how a JDK compresses. */
  final int checksum;

  private final Stored.Partition message;

  /** The earliest format version that has all of its fields. */
  private final int version;

  StoredPlan(Stored.Partition plan) {
    byte[] bytes = plan.toByteArray();
    var crc = new CRC32C();
    crc.update(bytes);
    checksum = (int) crc.getValue();
    message = bytes.length <= MAX_PLAIN_BYTES ? plan : deflate(bytes);
    if (ReadPlan.isExtended(plan)) {
      version = EXTENDED_VERSION;
    } else if (plan.getArrowSchema()) {
      version = ARROW_SCHEMA_VERSION;
    } else {
      version = message.getDeflatedPlan().isEmpty() ? 1 : DEFLATED_VERSION;
    }
  }

  private static Stored.Partition deflate(byte[] plan) {
    ByteString.Output deflated = ByteString.newOutput();
    try (OutputStream out = new DeflaterOutputStream(deflated)) {
      out.write(plan);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Stored.Partition.newBuilder().setDeflatedPlan(deflated.toByteString()).build();
  }

  byte[] encodePartition(int index, ByteString part) {
    return StoredFormat.PARTITION.encode(
        message.toBuilder().setIndex(index).setPartition(part).build(), version);
  }

  static ReadPlan restore(Stored.Partition partition) {
    ByteString deflated = partition.getDeflatedPlan();
    if (deflated.isEmpty()) {
      return ReadPlan.fromMessage(partition);
    }
    Restored known = last.get();
    if (known != null && known.deflated().equals(deflated)) {
      return known.plan();
    }
    try (InputStream in = new InflaterInputStream(deflated.newInput())) {
      ReadPlan plan = ReadPlan.fromMessage(Stored.Partition.parseFrom(in));
      last = new SoftReference<>(new Restored(deflated, plan));
      return plan;
    } catch (IOException e) {
      throw new IllegalArgumentException("This partition is damaged", e);
    }
  }
}

package dev.nativesource.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * How one kind of value is stored in checkpoints. Flink keeps the version beside the bytes.
 *
 * @param latest the version that it writes. It reads that one and all before.
 */
public record StateSerializer<T>(
    String description, int latest, Encoder<T> encoder, Decoder<T> decoder)
    implements SimpleVersionedSerializer<T> {
  /** Writes the fields of a value. */
  public interface Encoder<T> {
    void write(T value, DataOutput out) throws IOException;
  }

  /** Reads what its {@link Encoder} wrote. */
  public interface Decoder<T> {
    T read(DataInput in, int version) throws IOException;
  }

  @Override
  public int getVersion() {
    return latest;
  }

  @Override
  public byte[] serialize(T value) throws IOException {
    var out = new DataOutputSerializer(256);
    encoder.write(value, out);
    return out.getCopyOfBuffer();
  }

  @Override
  public T deserialize(int version, byte[] bytes) throws IOException {
    if (version < 1 || version > latest) {
      throw new IOException(
          "This %s has format version %d, and this release reads versions 1 to %d"
              .formatted(description, version, latest));
    }
    return decoder.read(new DataInputDeserializer(bytes), version);
  }

  public static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static byte[] readBytes(DataInput in) throws IOException {
    var bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  /** Unlike {@link DataOutput#writeUTF}, it takes any length. */
  public static void writeText(String text, DataOutput out) throws IOException {
    writeBytes(text.getBytes(UTF_8), out);
  }

  public static String readText(DataInput in) throws IOException {
    return new String(readBytes(in), UTF_8);
  }

  public static <E> void writeList(List<E> values, Encoder<E> encoder, DataOutput out)
      throws IOException {
    out.writeInt(values.size());
    for (E value : values) {
      encoder.write(value, out);
    }
  }

  public static <E> List<E> readList(Decoder<E> decoder, DataInput in, int version)
      throws IOException {
    List<E> values = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.add(decoder.read(in, version));
    }
    return values;
  }
}

package dev.nativesource.ffm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.ffm.CStructs.ArrowArray;
import dev.nativesource.ffm.CStructs.ArrowSchema;
import dev.nativesource.ffm.ExportBlock.Kind;
import dev.nativesource.schema.ArrowFormats;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Fills Arrow's C structs from plain fields and arrays.
 *
 * <p>It copies the buffers. A library may keep a batch for as long as it likes, and nothing else
 * keeps it safe from a caller that reuses its memory. The copy also gives each buffer Arrow's
 * alignment.
 */
final class Exporter {
  private Exporter() {}

  static void exportSchema(List<Field> columns, long out) {
    var root = new Field("", FieldType.notNullable(ArrowType.Struct.INSTANCE), columns);
    writeField(root, out, new ExportBlock(Kind.SCHEMA, sizeOf(root)));
  }

  private static long sizeOf(Field field) {
    long bytes = ExportBlock.structBytes(Kind.SCHEMA, field.getChildren().size());
    bytes += ExportBlock.padded(cString(ArrowFormats.format(field.getType())).length);
    bytes += ExportBlock.padded(cString(field.getName()).length);
    bytes += ExportBlock.padded(metadata(field).length);
    for (Field child : field.getChildren()) {
      bytes += sizeOf(child);
    }
    return bytes;
  }

  private static void writeField(Field field, long struct, ExportBlock block) {
    List<Field> children = field.getChildren();
    block.fill(struct, children.size());
    MemoryUtil.putLong(
        struct + ArrowSchema.FORMAT, write(cString(ArrowFormats.format(field.getType())), block));
    MemoryUtil.putLong(struct + ArrowSchema.NAME, write(cString(field.getName()), block));
    if (!field.getMetadata().isEmpty()) {
      MemoryUtil.putLong(struct + ArrowSchema.METADATA, write(metadata(field), block));
    }
    MemoryUtil.putLong(
        struct + ArrowSchema.FLAGS, field.isNullable() ? ArrowSchema.FLAG_NULLABLE : 0);
    for (int i = 0; i < children.size(); i++) {
      writeField(children.get(i), block.child(struct, i), block);
    }
  }

  private static byte[] cString(String text) {
    return (text + '\0').getBytes(UTF_8);
  }

  /** The interface's form: the number of entries, then each key and value after its length. */
  private static byte[] metadata(Field field) {
    List<byte[]> texts =
        field.getMetadata().entrySet().stream()
            .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
            .map(text -> text.getBytes(UTF_8))
            .toList();
    int size = Integer.BYTES + texts.stream().mapToInt(text -> Integer.BYTES + text.length).sum();
    ByteBuffer out = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    out.putInt(field.getMetadata().size());
    texts.forEach(text -> out.putInt(text.length).put(text));
    return out.array();
  }

  private static long write(byte[] bytes, ExportBlock block) {
    long address = block.allocate(bytes.length);
    MemoryUtil.copyToMemory(bytes, 0, address, bytes.length);
    return address;
  }

  static void exportBatch(Batch batch, List<Field> columns, long out) {
    var root = new ArrayData(batch.rowCount(), 0, null, List.of(), batch.columns(), null);
    writeArray(
        root, ArrowType.Struct.INSTANCE, columns, out, new ExportBlock(Kind.ARRAY, sizeOf(root)));
  }

  private static long sizeOf(ArrayData data) {
    long bytes =
        ExportBlock.structBytes(Kind.ARRAY, data.children().size())
            + ExportBlock.padded(Long.BYTES * (data.buffers().size() + 1L));
    bytes += data.validity() == null ? 0 : ExportBlock.padded(data.validity().capacity());
    for (ArrowBuf buffer : data.buffers()) {
      bytes += ExportBlock.padded(buffer.capacity());
    }
    for (ArrayData child : data.children()) {
      bytes += sizeOf(child);
    }
    return bytes;
  }

  private static void writeArray(
      ArrayData data, ArrowType type, List<Field> children, long struct, ExportBlock block) {
    block.fill(struct, children.size());
    int buffers = type instanceof ArrowType.Null ? 0 : 1 + data.buffers().size();
    long pointers = block.allocate((long) Long.BYTES * buffers);
    MemoryUtil.putLong(struct + ArrowArray.LENGTH, data.length());
    MemoryUtil.putLong(struct + ArrowArray.NULL_COUNT, data.nullCount());
    MemoryUtil.putLong(struct + ArrowArray.N_BUFFERS, buffers);
    MemoryUtil.putLong(struct + ArrowArray.BUFFERS, pointers);
    for (int i = 0; i < buffers; i++) {
      ArrowBuf buffer = i == 0 ? data.validity() : data.buffer(i - 1);
      long address = 0;
      if (buffer != null) {
        address = block.allocate(buffer.capacity());
        MemoryUtil.copyMemory(buffer.memoryAddress(), address, buffer.capacity());
      }
      MemoryUtil.putLong(pointers + (long) Long.BYTES * i, address);
    }
    for (int i = 0; i < children.size(); i++) {
      Field child = children.get(i);
      writeArray(
          data.child(i), child.getType(), child.getChildren(), block.child(struct, i), block);
    }
  }
}

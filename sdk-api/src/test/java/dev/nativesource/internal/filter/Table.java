package dev.nativesource.internal.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** A batch built from Java values, in buffers of exactly their size, with junk under the nulls. */
final class Table implements AutoCloseable {
  private final RootAllocator allocator = new RootAllocator();
  private final List<ArrowBuf> buffers = new ArrayList<>();
  private final List<Column> columns = new ArrayList<>();
  final List<ArrayData> arrays = new ArrayList<>();

  /** Adds a column. The value of a struct is a list. */
  Table add(String name, ColumnType type, Object... values) {
    columns.add(Column.optional(name, type));
    arrays.add(array(type, Arrays.asList(values), true));
    return this;
  }

  SourceSchema schema() {
    return new SourceSchema(columns);
  }

  /** Filters as a partition does, after the predicate has travelled as JSON. */
  int[] select(Predicate predicate) {
    Predicate received = PredicateJson.decode(PredicateJson.encode(predicate.bind(schema())));
    return RowFilter.compile(List.of(received), schema()).select(arrays.get(0).length(), arrays);
  }

  private ArrayData array(ColumnType type, List<?> values, boolean withValidity) {
    int length = values.size();
    if (type instanceof ColumnType.Extension extension) {
      return array(extension.storage(), values, withValidity);
    }
    if (type.equals(ColumnType.NULL)) {
      return ArrayData.nulls(length);
    }
    List<ArrowBuf> data = List.of();
    List<ArrayData> children = new ArrayList<>();
    if (type instanceof ColumnType.Struct struct) {
      for (int i = 0; i < struct.fields().size(); i++) {
        int field = i;
        List<?> own =
            values.stream().map(v -> v == null ? null : ((List<?>) v).get(field)).toList();
        // A field without nulls of its own must get them from its struct.
        boolean hasOwnNulls =
            IntStream.range(0, length).anyMatch(r -> values.get(r) != null && own.get(r) == null);
        children.add(array(struct.fields().get(i).type(), own, hasOwnNulls));
      }
    } else if (type.equals(ColumnType.BOOLEAN)) {
      data = List.of(bitmap(length, row -> !Objects.equals(values.get(row), false)));
    } else if (type.equals(ColumnType.STRING) || type.equals(ColumnType.BINARY)) {
      data = variableWidth(values);
    } else if (type.arrowType() instanceof ArrowType.FixedSizeBinary fixed) {
      ByteBuffer all = ByteBuffer.allocate(fixed.getByteWidth() * length);
      values.forEach(v -> all.put(v == null ? new byte[fixed.getByteWidth()] : bytes(v)));
      data = List.of(buffer(all.array()));
    } else {
      data = List.of(fixedWidth(type, values));
    }
    int nulls = withValidity ? (int) values.stream().filter(Objects::isNull).count() : 0;
    ArrowBuf validity = nulls == 0 ? null : bitmap(length, row -> values.get(row) != null);
    return new ArrayData(length, nulls, validity, data, children, null);
  }

  private List<ArrowBuf> variableWidth(List<?> values) {
    ByteBuffer offsets = ByteBuffer.allocate(4 * values.size() + 4).order(ByteOrder.LITTLE_ENDIAN);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    offsets.putInt(0);
    for (Object value : values) {
      bytes.writeBytes(bytes(value == null ? "a" : value));
      offsets.putInt(bytes.size());
    }
    return List.of(buffer(offsets.array()), buffer(bytes.toByteArray()));
  }

  static byte[] bytes(Object value) {
    if (value instanceof UUID) {
      return HexFormat.of().parseHex(value.toString().replace("-", ""));
    }
    return value instanceof byte[] raw ? raw : value.toString().getBytes(UTF_8);
  }

  private ArrowBuf fixedWidth(ColumnType type, List<?> values) {
    int width =
        TypeLayout.getTypeLayout(type.arrowType()).getBufferLayouts().get(1).getTypeBitWidth() / 8;
    byte[] bytes = new byte[width * values.size()];
    for (int row = 0; row < values.size(); row++) {
      BigInteger bits = bits(type, values.get(row));
      for (int i = 0; i < width; i++) {
        bytes[row * width + i] = bits.shiftRight(8 * i).byteValue();
      }
    }
    return buffer(bytes);
  }

  private static BigInteger bits(ColumnType type, Object value) {
    if (value == null) {
      return BigInteger.ONE;
    } else if (value instanceof BigDecimal number) {
      return number
          .movePointRight(((ArrowType.Decimal) type.arrowType()).getScale())
          .toBigIntegerExact();
    } else if (value instanceof Float number) {
      return BigInteger.valueOf(
          type.equals(ColumnType.FLOAT)
              ? Float.floatToRawIntBits(number)
              : Float16.toFloat16(number));
    } else if (value instanceof Double number) {
      return BigInteger.valueOf(Double.doubleToRawLongBits(number));
    }
    return BigInteger.valueOf(((Number) Predicates.literal(value).value()).longValue());
  }

  private ArrowBuf bitmap(int length, IntPredicate isSet) {
    BitSet bits = new BitSet();
    IntStream.range(0, length).filter(isSet).forEach(bits::set);
    bits.set(length, length + 8);
    return buffer(Arrays.copyOf(bits.toByteArray(), (length + 7) / 8));
  }

  private ArrowBuf buffer(byte[] bytes) {
    ArrowBuf buffer = allocator.buffer(bytes.length + 1L);
    buffers.add(buffer);
    buffer.setBytes(0, bytes);
    return buffer.slice(0, bytes.length);
  }

  @Override
  public void close() {
    buffers.forEach(ArrowBuf::close);
    allocator.close();
  }
}

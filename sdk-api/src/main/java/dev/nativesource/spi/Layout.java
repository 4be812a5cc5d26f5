package dev.nativesource.spi;

import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * How the arrays of one field are laid out. It is worked out once for a stream, so that reading a
 * batch looks at no Arrow type.
 *
 * @param width the bytes of a value or an offset, or the elements of a fixed-size list
 * @param path the column's name in messages, and empty for the batch's own struct
 */
public record Layout(
    Shape shape, int width, String path, List<Layout> children, @Nullable Layout dictionary) {
  /** A family of types that share their buffers. */
  public enum Shape {
    NULL(0),
    BITS(2),
    FIXED_WIDTH(2),
    BYTES(3),
    /** The count is the least: data buffers come before the last one, which holds their sizes. */
    BYTE_VIEWS(3),
    LIST(2),
    LIST_VIEW(3),
    FIXED_SIZE_LIST(1),
    STRUCT(1),
    RUN_ENDS(0);

    /** How many buffers the C data interface gives it. */
    public final int buffers;

    Shape(int buffers) {
      this.buffers = buffers;
    }
  }

  public static Layout of(Field field, String path) {
    List<Layout> children =
        field.getChildren().stream()
            .map(child -> of(child, childPath(path, child.getName())))
            .toList();
    var values = new Layout(shape(field.getType()), width(field.getType()), path, children, null);
    DictionaryEncoding encoding = field.getDictionary();
    return encoding == null
        ? values
        : new Layout(Shape.FIXED_WIDTH, width(encoding.getIndexType()), path, List.of(), values);
  }

  /** Returns the layout of a type's own buffers, without its children. */
  public static Layout of(ArrowType type, String path) {
    return new Layout(shape(type), width(type), path, List.of(), null);
  }

  /** Reads one of the offsets or list sizes at an address. */
  public long offset(long address, long index) {
    return width == Integer.BYTES
        ? MemoryUtil.getInt(address + index * Integer.BYTES)
        : MemoryUtil.getLong(address + index * Long.BYTES);
  }

  public static String childPath(String parent, String name) {
    return parent.isEmpty() || name.isEmpty() ? parent + name : parent + "." + name;
  }

  private static Shape shape(ArrowType type) {
    return switch (type.getTypeID()) {
      case Null -> Shape.NULL;
      case Bool -> Shape.BITS;
      case Utf8, LargeUtf8, Binary, LargeBinary -> Shape.BYTES;
      case Utf8View, BinaryView -> Shape.BYTE_VIEWS;
      case List, LargeList, Map -> Shape.LIST;
      case ListView, LargeListView -> Shape.LIST_VIEW;
      case FixedSizeList -> Shape.FIXED_SIZE_LIST;
      case Struct -> Shape.STRUCT;
      case RunEndEncoded -> Shape.RUN_ENDS;
      default -> Shape.FIXED_WIDTH;
    };
  }

  private static int width(ArrowType type) {
    return switch (type.getTypeID()) {
      case Int -> ((ArrowType.Int) type).getBitWidth() / Byte.SIZE;
      case Decimal -> ((ArrowType.Decimal) type).getBitWidth() / Byte.SIZE;
      case FixedSizeBinary -> ((ArrowType.FixedSizeBinary) type).getByteWidth();
      case FixedSizeList -> ((ArrowType.FixedSizeList) type).getListSize();
      case Time -> ((ArrowType.Time) type).getBitWidth() / Byte.SIZE;
      case Date -> ((ArrowType.Date) type).getUnit() == DateUnit.DAY ? 4 : 8;
      case FloatingPoint ->
          switch (((ArrowType.FloatingPoint) type).getPrecision()) {
            case HALF -> 2;
            case SINGLE -> 4;
            case DOUBLE -> 8;
          };
      case Interval ->
          switch (((ArrowType.Interval) type).getUnit()) {
            case YEAR_MONTH -> 4;
            case DAY_TIME -> 8;
            case MONTH_DAY_NANO -> 16;
          };
      case Utf8, Binary, List, ListView, Map -> 4;
      case Timestamp, Duration, LargeUtf8, LargeBinary, LargeList, LargeListView -> 8;
      case Utf8View, BinaryView -> 16;
      default -> 0;
    };
  }
}

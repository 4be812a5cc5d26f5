package dev.nativesource.spi;

import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Checks that a field has the children that its type needs. It throws a {@link Fault}. */
public final class FieldChecks {
  private FieldChecks() {}

  /** Checks the number of children, which a reader needs before it follows them. */
  public static void checkChildCount(ArrowType type, long count, String path) {
    long expected =
        switch (Layout.of(type, path).shape()) {
          case STRUCT -> Math.max(0, count);
          case RUN_ENDS -> 2;
          case LIST, LIST_VIEW, FIXED_SIZE_LIST -> 1;
          case NULL, BITS, FIXED_WIDTH, BYTES, BYTE_VIEWS -> 0;
        };
    if (count != expected) {
      throw Fault.inColumn(path, expected + " children in the schema", count);
    }
  }

  public static void checkChildren(ArrowType type, List<Field> children, String path) {
    checkChildCount(type, children.size(), path);
    if (type instanceof ArrowType.RunEndEncoded && !isRunEnds(children.get(0))) {
      throw Fault.inColumn(path, "run ends of int16, int32 or int64", children.get(0));
    }
    if (type instanceof ArrowType.Map && !isEntries(children.get(0))) {
      throw Fault.inColumn(
          path, "map entries that are a struct of a key and a value", children.get(0));
    }
  }

  private static boolean isRunEnds(Field field) {
    return field.getType() instanceof ArrowType.Int type
        && type.getIsSigned()
        && type.getBitWidth() > Byte.SIZE
        && field.getDictionary() == null;
  }

  private static boolean isEntries(Field field) {
    return field.getType() instanceof ArrowType.Struct
        && field.getChildren().size() == 2
        && field.getDictionary() == null;
  }
}

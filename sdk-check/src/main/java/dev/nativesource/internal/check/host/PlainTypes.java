package dev.nativesource.internal.check.host;

import dev.nativesource.schema.Column;
import dev.nativesource.spi.Fault;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** The Arrow types that a host without the encodings extension takes. */
final class PlainTypes {
  private PlainTypes() {}

  /** Fails unless a field, which is known to hold the column's values, has such a type. */
  static void require(Column column, Field sent, String path) {
    ArrowType plain = column.toArrow().getType();
    if (sent.getDictionary() != null) {
      throw Fault.inColumn(path, plain, "a dictionary");
    }
    if (!isTakenFor(plain, sent.getType())) {
      throw Fault.inColumn(path, plain, sent.getType());
    }
    List<Column> children = column.children();
    for (int i = 0; i < children.size(); i++) {
      require(children.get(i), sent.getChildren().get(i), path + "." + children.get(i).name());
    }
  }

  private static boolean isTakenFor(ArrowType plain, ArrowType sent) {
    if (plain instanceof ArrowType.Timestamp declared) {
      return sent instanceof ArrowType.Timestamp found
          && found.getUnit() == declared.getUnit()
          && (found.getTimezone() == null) == (declared.getTimezone() == null);
    }
    return switch (sent.getTypeID()) {
      case LargeUtf8, Utf8View -> plain instanceof ArrowType.Utf8;
      case LargeBinary, BinaryView -> plain instanceof ArrowType.Binary;
      default -> sent.equals(plain);
    };
  }
}

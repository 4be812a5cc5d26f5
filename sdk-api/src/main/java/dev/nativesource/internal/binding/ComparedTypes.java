package dev.nativesource.internal.binding;

import dev.nativesource.schema.ColumnType;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Says what a comparison sees of a column's type. */
public final class ComparedTypes {
  private static final ColumnType.Extension UUID = (ColumnType.Extension) ColumnType.UUID;

  private ComparedTypes() {}

  /** Returns the storage of an extension type other than UUID, and any other type as it is. */
  public static ColumnType stored(ColumnType type) {
    if (!(type instanceof ColumnType.Extension extension)) {
      return type;
    }
    return extension.name().equals(UUID.name()) && extension.storage().equals(UUID.storage())
        ? UUID
        : extension.storage();
  }

  /** Returns the type of the literals that stand for the values of a column. */
  public static ColumnType ofLiterals(ColumnType column) {
    ColumnType type = stored(column);
    if (type.kind() != ColumnType.Kind.ARROW) {
      return type;
    }
    ArrowType arrow = type.arrowType();
    if (arrow instanceof ArrowType.Timestamp time && time.getTimezone() != null) {
      return time.getTimezone().equals("UTC")
          ? type
          : ColumnType.of(new ArrowType.Timestamp(time.getUnit(), "UTC"));
    }
    return switch (arrow.getTypeID()) {
      case FloatingPoint -> ColumnType.FLOAT;
      case FixedSizeBinary -> ColumnType.BINARY;
      default -> type;
    };
  }
}

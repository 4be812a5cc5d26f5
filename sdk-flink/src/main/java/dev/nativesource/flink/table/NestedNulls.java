package dev.nativesource.flink.table;

import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * The planner gives a projected field its declared type. So it takes a {@code NOT NULL} field for
 * one that has a value even where its struct is null.
 */
final class NestedNulls {
  private NestedNulls() {}

  /** Returns these columns, with every field of a struct that may be null declared nullable. */
  static RowType declare(RowType columns) {
    return declare(columns, false);
  }

  private static RowType declare(RowType struct, boolean mayBeNull) {
    return new RowType(
        struct.isNullable(),
        struct.getFields().stream()
            .map(
                field -> {
                  LogicalType type = mayBeNull ? field.getType().copy(true) : field.getType();
                  return new RowType.RowField(
                      field.getName(),
                      type instanceof RowType inner ? declare(inner, inner.isNullable()) : type,
                      field.getDescription().orElse(null));
                })
            .toList());
  }
}

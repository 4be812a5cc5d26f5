package dev.nativesource.trino.catalog;

import dev.nativesource.schema.Column;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import java.util.List;
import java.util.Optional;

/**
 * A column of a source, as Trino sees it.
 *
 * @param column the form in which Trino reads and writes it
 * @param refusal why it cannot be read or written, if so
 */
public record TableColumn(Column column, Type type, Optional<String> refusal) {
  /**
   * Returns a column that stays in its table, so that {@code SELECT *} fails and does not leave it
   * out. Trino needs some type for it.
   */
  static TableColumn refused(Column column, String reason) {
    return new TableColumn(column, VarbinaryType.VARBINARY, Optional.of(reason));
  }

  public NativeColumnHandle handle() {
    return NativeColumnHandle.of(List.of(column.name()), type);
  }

  public ColumnMetadata metadata() {
    return ColumnMetadata.builder()
        .setName(column.name())
        .setType(type)
        .setNullable(column.nullable())
        .setComment(refusal.map(reason -> "Cannot be used: " + reason))
        .build();
  }
}

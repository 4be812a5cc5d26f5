package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;

import dev.nativesource.NativeSource;
import dev.nativesource.io.FileIO;
import dev.nativesource.schema.SourceSchema;
import io.trino.spi.TrinoException;
import java.util.Optional;

/**
 * What opens a table.
 *
 * @param columns those that the properties declare
 */
public record TableDefinition(TableId id, ConfiguredSource source, Optional<SourceSchema> columns) {
  TableDefinition with(FileIO files) {
    return new TableDefinition(id, source.with(files), columns);
  }

  SourceSchema schema() {
    return columns
        .or(() -> source.withSource(NativeSource::inferSchema))
        .orElseThrow(
            () ->
                new TrinoException(
                    CONFIGURATION_INVALID,
                    "%s infers no columns, so the catalog needs the property table.%s.columns"
                        .formatted(source.name(), id.name().getTableName())));
  }
}

package dev.nativesource.internal.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The stated limits of a schema, which hold in both directions and for every driver. */
public final class SchemaLimits {
  private int columns;
  private long metadataBytes;

  private SchemaLimits() {}

  /** Returns the schema if it is within the limits. Until then, nothing else may walk it. */
  public static SourceSchema check(SourceSchema schema) {
    new SchemaLimits().checkFields(schema.columns(), null, 0);
    return schema;
  }

  public static Fault tooDeep(String what) {
    return new Fault(
        ErrorCode.LIMIT_EXCEEDED,
        what + " nests deeper than the limit of " + SourceSchema.MAX_DEPTH + " levels");
  }

  private void checkFields(List<Column> fields, @Nullable String column, int depth) {
    columns += fields.size();
    if (columns > SourceSchema.MAX_COLUMNS) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED,
          String.format(
              Locale.ROOT,
              "the schema has more than the limit of %,d columns",
              SourceSchema.MAX_COLUMNS));
    }
    for (Column field : fields) {
      checkNoNul(field.name(), "name", field.name());
      field.metadata().forEach(this::countMetadata);
      checkType(field.type(), column == null ? field.name() : column, depth);
    }
  }

  private void checkType(ColumnType type, String column, int depth) {
    if (depth > SourceSchema.MAX_DEPTH) {
      throw tooDeep("column " + column);
    }
    if (type instanceof ColumnType.Struct struct) {
      checkFields(struct.fields(), column, depth + 1);
    } else if (type instanceof ColumnType.Array array) {
      checkType(array.element(), column, depth + 1);
    } else if (type instanceof ColumnType.Map map) {
      checkType(map.key(), column, depth + 1);
      checkType(map.value(), column, depth + 1);
    } else if (type instanceof ColumnType.Arrow arrow) {
      checkNoNul(arrow.format(), "time zone", column);
      arrow.children().forEach(child -> checkType(child.type(), column, depth + 1));
    } else if (type instanceof ColumnType.Extension extension) {
      countMetadata(extension.name(), extension.metadata());
      checkType(extension.storage(), column, depth);
    }
  }

  private void countMetadata(String key, String value) {
    metadataBytes += (long) key.getBytes(UTF_8).length + value.getBytes(UTF_8).length;
    if (metadataBytes > SourceSchema.MAX_METADATA_BYTES) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED,
          "the schema has more than the limit of "
              + (SourceSchema.MAX_METADATA_BYTES >> 20)
              + " MiB of metadata");
    }
  }

  private static void checkNoNul(String text, String what, String column) {
    if (text.indexOf('\0') >= 0) {
      throw new Fault(
          ErrorCode.INVALID_ARGUMENT,
          "the %s of column %s has a NUL, which Arrow's C interface cannot carry"
              .formatted(what, column.replace("\0", "\\0")));
    }
  }
}

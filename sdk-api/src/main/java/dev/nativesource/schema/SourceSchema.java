package dev.nativesource.schema;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.function.Predicate;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Schema;

/** The columns of a source, in order. An immutable value. Two columns may have the same name. */
public record SourceSchema(List<Column> columns) implements Serializable {
  /** How many structs, arrays and maps may enclose a value. */
  public static final int MAX_DEPTH = 30;

  /** How many columns a schema may have, the fields of its structs included. */
  public static final int MAX_COLUMNS = 100_000;

  /** How many bytes the metadata of all its fields and extension types may have in UTF-8. */
  public static final int MAX_METADATA_BYTES = 16 << 20;

  public SourceSchema {
    columns = List.copyOf(columns);
  }

  /** Returns a schema of these columns. */
  public static SourceSchema of(Column... columns) {
    return new SourceSchema(List.of(columns));
  }

  /**
   * Returns the columns that hold the values of an Arrow schema without loss, such as bigint for
   * uint32 and string for large strings. Units, zones, fixed sizes, extensions and the metadata of
   * fields are kept. A union becomes {@link ColumnType#UNSUPPORTED}.
   *
   * @param dictionaries gives the types of dictionary-encoded fields. An {@code ArrowReader} is
   *     one.
   */
  public static SourceSchema fromArrow(Schema schema, DictionaryProvider dictionaries) {
    return new SourceSchema(
        schema.getFields().stream().map(field -> ArrowColumns.of(field, dictionaries, 0)).toList());
  }

  /** Returns the {@linkplain Column#basic() basic form} of each column. */
  public SourceSchema basic() {
    return basic(any -> false);
  }

  /** Does the same, but {@linkplain Column#basic(Predicate) keeps} some types. */
  public SourceSchema basic(Predicate<ColumnType> kept) {
    return new SourceSchema(columns.stream().map(column -> column.basic(kept)).toList());
  }

  /** Returns whether every type is basic and no field has metadata. */
  public boolean isBasic() {
    return equals(basic());
  }

  /** Returns the names of the columns. */
  public List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  /**
   * Returns the Arrow schema that readers give for these columns.
   *
   * @throws IllegalArgumentException if a column is not {@linkplain Column#isSupported supported}
   */
  public Schema toArrow() {
    return new Schema(columns.stream().map(Column::toArrow).toList());
  }

  @Override
  public String toString() {
    return columns.stream().map(Column::toString).collect(joining(", "));
  }
}

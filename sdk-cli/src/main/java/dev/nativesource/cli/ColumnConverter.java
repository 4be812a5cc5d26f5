package dev.nativesource.cli;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses NAME=TYPE as a nullable column. */
final class ColumnConverter implements ITypeConverter<Column> {
  @Override
  public Column convert(String text) {
    int equals = text.lastIndexOf('=');
    if (equals < 1) {
      throw new TypeConversionException("expected NAME=TYPE but found " + text);
    }
    try {
      return Column.optional(
          text.substring(0, equals), ColumnType.parse(text.substring(equals + 1)));
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }
}

package dev.nativesource.cli;

import static java.util.stream.Collectors.joining;

import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses NAME=TYPE as a nullable column of a type that is not nested. */
final class ColumnConverter implements ITypeConverter<Column> {
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d\\d?), *(\\d\\d?)\\)");
  private static final List<ColumnType> TYPES =
      List.of(
          ColumnType.BOOLEAN,
          ColumnType.BYTE,
          ColumnType.SHORT,
          ColumnType.INTEGER,
          ColumnType.LONG,
          ColumnType.FLOAT,
          ColumnType.DOUBLE,
          ColumnType.STRING,
          ColumnType.BINARY,
          ColumnType.DATE,
          ColumnType.TIMESTAMP,
          ColumnType.TIMESTAMP_NTZ);

  @Override
  public Column convert(String text) {
    int equals = text.lastIndexOf('=');
    if (equals < 1) {
      throw new TypeConversionException("expected NAME=TYPE but found " + text);
    }
    return Column.optional(
        text.substring(0, equals), type(text.substring(equals + 1).toLowerCase(Locale.ROOT)));
  }

  private static ColumnType type(String name) {
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      return new ColumnType.Decimal(
          Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    }
    for (ColumnType type : TYPES) {
      if (type.toString().equals(name)) {
        return type;
      }
    }
    throw new TypeConversionException(
        "expected %s or decimal(P,S) but found %s"
            .formatted(TYPES.stream().map(ColumnType::toString).collect(joining(", ")), name));
  }
}

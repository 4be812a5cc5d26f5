package dev.nativesource.spark;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded columns, as SQL that makes their values from the {@code id} of a row. */
final class RandomTables {
  /** A seeded choice. */
  static final class Dice {
    private final Random random;

    Dice(int seed) {
      // Neighbouring seeds would begin with nearly the same numbers.
      random = new Random(new Random(seed).nextLong());
    }

    int below(int bound) {
      return random.nextInt(bound);
    }

    boolean oneIn(int times) {
      return below(times) == 0;
    }

    String any(String choices) {
      return any(List.of(choices.split("\\|")));
    }

    <T> T any(List<T> choices) {
      return choices.get(below(choices.size()));
    }
  }

  /**
   * A type without parts.
   *
   * @param usual makes a value that grows with the number {@code #}
   * @param odd values at the edge of the type, or beyond what a reader expects
   * @param kin types that a column of this one might have had
   */
  private record Scalar(String type, String usual, String odd, String kin) {
    String value(String number) {
      return "CAST(%s AS %s)".formatted(usual.replace("#", "bigint(" + number + ")"), type);
    }
  }

  private static final List<Scalar> SCALARS =
      List.of(
          new Scalar("BOOLEAN", "# % 3 = 0", "true", "INT"),
          new Scalar("TINYINT", "# % 100", "-128|127", "INT|SMALLINT"),
          new Scalar("SMALLINT", "#", "-32768|32767", "TINYINT|INT"),
          new Scalar("INT", "#", "-2147483648|2147483647", "TINYINT|SMALLINT|BIGINT|DATE"),
          new Scalar("BIGINT", "# * 1000003", "-9223372036854775808", "INT|INT|DECIMAL(18, 4)"),
          new Scalar("FLOAT", "# / 4", "'NaN'|'-0.0'|'-Infinity'", "DOUBLE"),
          new Scalar("DOUBLE", "# / 8", "'NaN'|'-0.0'|4.9E-324", "FLOAT|INT"),
          new Scalar("DECIMAL(7, 2)", "# / 4", "-99999.99", "DECIMAL(9, 3)|INT"),
          new Scalar("DECIMAL(9, 3)", "# / 8", "999999.999", "DECIMAL(7, 2)"),
          new Scalar("DECIMAL(18, 4)", "# * 1.0001", "-99999999999999.9999", "DECIMAL(7, 2)"),
          new Scalar("DECIMAL(30, 4)", "# * 1000000000000.5", "-1E25BD", "DECIMAL(18, 4)"),
          new Scalar("STRING", "concat('é', #)", "''|X'61FF'|repeat('😀', 90)", "BINARY|INT"),
          new Scalar("BINARY", "string(#)", "X''|X'00FF'", "STRING"),
          new Scalar("DATE", "date_from_unix_date(int(#))", "'1500-03-01'|'0001-01-01'", "INT"),
          new Scalar(
              "TIMESTAMP_LTZ",
              "timestamp_micros(# * 3600000001)",
              "'1880-01-01 10:00:00'|'1000-01-01'|'9999-12-31 23:59:59.999999'",
              "TIMESTAMP_NTZ|BIGINT"),
          new Scalar(
              "TIMESTAMP_NTZ",
              "timestamp_micros(# * 60000001)",
              "'1500-01-01 10:00:00'|'2025-03-09 02:30:00'",
              "TIMESTAMP_LTZ|DATE"),
          new Scalar("INTERVAL YEAR TO MONTH", "make_ym_interval(0, int(#))", "'-1-1'", "INT"),
          new Scalar("INTERVAL DAY TO SECOND", "make_dt_interval(int(#))", "'-1 0:0:1'", "BIGINT"));

  private enum Shape {
    SCALAR,
    STRUCT,
    ARRAY,
    MAP
  }

  /**
   * A column or a part of one. Only a scalar has no parts, and each shape has a scalar for keys.
   */
  record Field(String name, Shape shape, Scalar scalar, List<Field> parts) {
    String type() {
      return switch (shape) {
        case SCALAR -> scalar.type();
        case STRUCT -> "STRUCT<" + ddl(parts) + ">";
        case ARRAY -> "ARRAY<" + parts.get(0).type() + ">";
        case MAP -> "MAP<" + scalar.type() + ", " + parts.get(0).type() + ">";
      };
    }
  }

  private final Dice dice;
  private int names;

  RandomTables(Dice dice) {
    this.dice = dice;
  }

  static String ddl(List<Field> fields) {
    return fields.stream().map(field -> field.name() + " " + field.type()).collect(joining(", "));
  }

  List<Field> fields(int most, int depth) {
    return Stream.generate(() -> field(depth)).limit(1 + dice.below(most)).toList();
  }

  private Field field(int depth) {
    Shape shape = depth == 0 || !dice.oneIn(3) ? Shape.SCALAR : Shape.values()[1 + dice.below(3)];
    List<Field> parts =
        shape == Shape.SCALAR ? List.of() : fields(shape == Shape.STRUCT ? 3 : 1, depth - 1);
    return new Field("f" + names++, shape, dice.any(SCALARS), parts);
  }

  /** Returns the fields as another version of the table had them. */
  List<Field> evolve(List<Field> fields) {
    List<Field> changed = new ArrayList<>(fields.stream().map(this::evolve).toList());
    if (dice.oneIn(3)) {
      changed.add(field(1));
    }
    if (dice.oneIn(2) && changed.size() > 1) {
      changed.remove(dice.below(changed.size()));
    }
    Collections.rotate(changed, dice.below(2));
    return changed;
  }

  private Field evolve(Field field) {
    String name = dice.oneIn(8) ? field.name().toUpperCase(Locale.ROOT) : field.name();
    if (dice.oneIn(40)) {
      Field other = field(1);
      return new Field(name, other.shape(), other.scalar(), other.parts());
    }
    String type = dice.oneIn(6) ? dice.any(field.scalar().kin()) : field.scalar().type();
    return new Field(
        name,
        field.shape(),
        SCALARS.stream().filter(scalar -> scalar.type().equals(type)).findAny().orElseThrow(),
        field.shape() == Shape.STRUCT
            ? evolve(field.parts())
            : field.parts().stream().map(this::evolve).toList());
  }

  /** Returns SQL for a field's values in a file of this many rows. */
  String values(Field field, int rows) {
    String values =
        switch (field.shape()) {
          case SCALAR -> values(field.scalar(), rows);
          case STRUCT ->
              field.parts().stream()
                  .map(part -> "'" + part.name() + "', " + values(part, rows))
                  .collect(joining(", ", "named_struct(", ")"));
          case ARRAY ->
              "slice(array(%s, %s), 1, int(id %% 3))"
                  .formatted(
                      values(field.parts().get(0), rows), values(field.parts().get(0), rows));
          case MAP ->
              "map(%s, %s)"
                  .formatted(field.scalar().value("id"), values(field.parts().get(0), rows));
        };
    return "if(%s, NULL, %s)"
        .formatted(dice.any("false|false|id % 5 = 1|id % 11 = 0|id < 150"), values);
  }

  private String values(Scalar scalar, int rows) {
    String usual = scalar.value(dice.any("id|id|id % 7|id DIV 50|pmod(hash(id), 1000)"));
    return dice.oneIn(3)
        ? "if(id = %d, CAST(%s AS %s), %s)"
            .formatted(dice.below(rows + 1), dice.any(scalar.odd()), scalar.type(), usual)
        : usual;
  }

  /** Returns a path through structs to one of the fields. */
  List<Field> path(List<Field> fields) {
    List<Field> path = new ArrayList<>(List.of(dice.any(fields)));
    if (path.get(0).shape() == Shape.STRUCT && !dice.oneIn(4)) {
      path.addAll(path(path.get(0).parts()));
    }
    return path;
  }

  /** Returns SQL that picks a field, also out of the structs in an array. */
  String selection(List<Field> fields) {
    List<Field> path = path(fields);
    Field end = path.get(path.size() - 1);
    if (end.shape() == Shape.ARRAY && end.parts().get(0).shape() == Shape.STRUCT) {
      path.add(dice.any(end.parts().get(0).parts()));
    }
    return path.stream().map(Field::name).collect(joining("."));
  }

  String filter(List<Field> fields) {
    if (dice.oneIn(4)) {
      return "(%s %s %s)".formatted(filter(fields), dice.any("AND|OR|AND NOT"), filter(fields));
    }
    if (dice.oneIn(4)) {
      return "id " + dice.any("<|>|=|<>") + " " + dice.below(500);
    }
    List<Field> path = path(fields);
    Field end = path.get(path.size() - 1);
    String name = path.stream().map(Field::name).collect(joining("."));
    if (end.shape() != Shape.SCALAR || dice.oneIn(6)) {
      return name + dice.any(" IS NULL| IS NOT NULL");
    }
    return dice.oneIn(6)
        ? "%s IN (%s, %s)".formatted(name, literal(end.scalar()), literal(end.scalar()))
        : name + " " + dice.any("=|<>|<|<=|>|>=|<=>") + " " + literal(end.scalar());
  }

  private String literal(Scalar scalar) {
    return dice.oneIn(5)
        ? "CAST(%s AS %s)".formatted(dice.any(scalar.odd()), scalar.type())
        : scalar.value(dice.below(dice.oneIn(2) ? 7 : 400) + "L");
  }
}

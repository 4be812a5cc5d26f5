package dev.nativesource.predicate;

import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.predicate.Predicates.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Binding and pushdown for the types that are not basic. */
class ArrowTypesBindingTest {
  private static final UUID ID = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
  private static final ColumnType.Struct COLUMNS =
      (ColumnType.Struct)
          ColumnType.parse(
              """
              struct<nanos:timestamp(9), paris:timestamp(9, 'Europe/Paris'), micros:timestamp,
                local:timestamp_ntz(3), day:date, t:time(3), id:uuid, bytes:binary, hash:binary(16),
                half:float16, wide:decimal(50,2), wait:duration(9), doc:json, v:array<float>[2],
                moment:extension<'moment', timestamp(9)>, point:extension<'point', struct<x:int>>>\
              """);
  private static final SourceSchema SCHEMA = new SourceSchema(COLUMNS.fields());

  @Test
  void literalsTakeTheUnitOfTheirColumn() {
    assertBinds("nanos", Instant.ofEpochSecond(0, 1), "timestamp(9)", 1L);
    assertBinds("nanos", "1969-12-31 23:59:59.999999999Z", "timestamp(9)", -1L);
    assertBinds("paris", "1970-01-01T01:00:00.000000001+01:00", "timestamp(9)", 1L);
    assertBinds("local", "1970-01-02", "timestamp_ntz(3)", 86_400_000L);
    assertBinds("t", LocalTime.of(0, 0, 1), "time(3)", 1000L);
    assertBinds("t", "00:00:00.25", "time(3)", 250L);
    assertBinds("wait", Duration.ofNanos(1), "duration(9)", 1L);
  }

  @Test
  void aUuidIsItsTextAndItsBytes() {
    assertBinds("id", "123E4567-E89B-12D3-A456-426614174000", "uuid", ID);
    assertBinds("id", new byte[16], "uuid", new UUID(0, 0));
    assertBinds("bytes", new UUID(0, 0), "binary", new byte[16]);
  }

  @Test
  void aTimeThatTheColumnCannotHoldIsRestated() {
    assertThat(bind(column("micros").greaterThanOrEqualTo("1970-01-01T00:00:00.0000015Z")))
        .isEqualTo(column("micros").greaterThan(Literal.timestamp(1)));
    assertThat(bind(column("day").lessThan(Literal.timestampNtz(1))))
        .isEqualTo(column("day").lessThanOrEqualTo(Literal.date(0)));
    assertThat(bind(column("nanos").lessThan("9999-12-31T00:00Z")))
        .hasToString("nanos <= TIMESTAMP '2262-04-11T23:47:16.854775807Z'");
  }

  @Test
  void saysWhatAColumnIsComparedWith() {
    assertRefused(column("id").equalTo("1-2-3-4-5"), "Give a UUID, such as");
    assertRefused(column("t").equalTo("8 o'clock"), "Give a time of day, such as '08:30:00'");
    assertRefused(column("nanos").equalTo(column("local")), "Give an instant, with its zone");
    assertRefused(column("v").equalTo(1), "allows only IS NULL and IS NOT NULL");
  }

  @Test
  void pushesOnlyTheLiteralsOfTheContract() {
    assertThat(
            Stream.of(
                column("nanos").lessThan(Instant.MAX),
                column("paris").in(Instant.EPOCH, null),
                column("nanos").lessThan(column("nanos")),
                column("t").equalTo("08:00:00.0001"),
                column("id").in(ID, null),
                column("bytes").equalTo(ID),
                column("doc").startsWith("{"),
                column("v").isNull().or(column("wide").isNull())))
        .allMatch(it -> PredicateJson.isPushable(bind(it), SCHEMA));
    assertThat(
            Stream.of(
                column("nanos").lessThan(column("micros")),
                column("nanos").lessThan(column("paris")),
                column("nanos").lessThan(column("moment")),
                column("moment").lessThan(Instant.EPOCH),
                column("point", "x").equalTo(1),
                column("id").equalTo(new byte[1]),
                column("id").startsWith(ID),
                column("hash").equalTo(ID),
                column("half").equalTo(1),
                column("wide").equalTo(1),
                column("wait").equalTo(Duration.ZERO),
                literal(ID).equalTo(ID),
                literal(LocalTime.NOON).isNull(),
                literal(Instant.ofEpochSecond(0, 1)).equalTo(Instant.EPOCH)))
        .noneMatch(it -> PredicateJson.isPushable(bind(it), SCHEMA));
  }

  private static Predicate bind(Predicate predicate) {
    return predicate.bind(SCHEMA);
  }

  private static void assertBinds(String name, Object value, String type, Object expected) {
    assertThat(bind(column(name).equalTo(value)))
        .isEqualTo(column(name).equalTo(Literal.of(ColumnType.parse(type), expected)));
  }

  private static void assertRefused(Predicate predicate, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> bind(predicate))
        .withMessageContaining(message);
  }
}

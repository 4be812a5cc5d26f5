package dev.nativesource.predicate;

import static dev.nativesource.predicate.Predicates.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.schema.ColumnType;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class PredicateJsonTest {
  @Test
  void writesEachTypeInTheFormOfTheContract() {
    assertJson(null, "void", "null");
    assertJson(true, "boolean", "true");
    assertJson((byte) -128, "tinyint", "-128");
    assertJson((short) 1, "smallint", "1");
    assertJson(Long.MIN_VALUE, "bigint", "-9223372036854775808");
    assertJson(0.1f, "float", "0.1");
    assertJson(-0.0, "double", "-0.0");
    assertJson(2e23, "double", "2.0E23");
    assertJson(new BigDecimal("-1.0E-8"), "decimal(9,9)", "'-0.000000010'");
    assertJson("é\"\n😀", "string", "'\\u00E9\\\"\\n\\uD83D\\uDE00'");
    assertJson(new byte[] {-1}, "binary", "'/w=='");
    assertJson(LocalDate.of(1969, 12, 31), "date", "-1");
    assertJson(Instant.ofEpochSecond(1), "timestamp", "1000000");
    assertJson(Literal.timestampNtz(-1), "timestamp_ntz", "-1");
    assertJson(
        Literal.of(ColumnType.parse("timestamp(9, 'Asia/Tokyo')"), -1L), "timestamp(9)", "-1");
    assertJson(LocalTime.ofNanoOfDay(5), "time(9)", "5");
    assertJson(new UUID(-1, 10), "uuid", "'ffffffff-ffff-ffff-0000-00000000000a'");
  }

  @Test
  void alsoCarriesWhatIsNotPushed() {
    assertJson(Double.NaN, "double", "'NaN'");
    assertJson(Float.NEGATIVE_INFINITY, "float", "'-Infinity'");
    assertJson(Duration.ofMillis(1), "interval day to second", "1000");
    assertJson(Instant.ofEpochSecond(0, 1500), "timestamp", "1,'extraNanoseconds':500");
    assertJson(new BigDecimal("1e39"), "decimal(40,0)", "'1" + "0".repeat(39) + "'");
  }

  @Test
  void saysWhatIsWrongWithBadJson() {
    String good = json("int", "1");
    assertRefused("", "expected an object but found the end");
    assertRefused(good.substring(0, good.length() - 1), "Unexpected end-of-input");
    assertRefused(good + "{}", "expected the end");
    assertRefused(good.replace("=", "LIKE"), "Unknown predicate function 'LIKE'");
    assertRefused(good.replace("=", "NOT"), "NOT needs one child but found 2");
    assertRefused(json("tinyint", "128"), "expected an integer from -128 to 127 but found '128'");
    assertRefused(json("int", "1.5"), "expected an integer but found '1.5'");
    assertRefused(json("variant", "1"), "expected the type of a literal but found 'variant'");
    assertRefused(json("uuid", "'1-2-3-4-5'"), "expected a UUID but found '1-2-3-4-5'");
    assertRefused(json("time(0)", "86401"), "86401 is outside the day of a time(0)");
    assertRefused(json("timestamp", "1,'extraNanoseconds':1000"), "cannot have 1000 extra");
    assertRefused(json("decimal(3,1)", "'0.25'"), "0.25 does not fit in decimal(3,1)");
    assertRefused(json("decimal(3,1)", "'1e9999'"), "expected a plain decimal");
    assertRefused(
        "{\"type\":\"function\",\"name\":\"NOT\",\"children\":[".repeat(10_000),
        "at most 60 levels deep");
  }

  private static void assertJson(Object value, String type, String json) {
    Predicate predicate = column("s", "b").equalTo(value);
    assertThat(PredicateJson.encode(predicate)).isEqualTo(json(type, json));
    assertThat(PredicateJson.decode(json(type, json))).isEqualTo(predicate);
  }

  private static void assertRefused(String json, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PredicateJson.decode(json))
        .withMessageStartingWith("Invalid predicate JSON: ")
        .withMessageContaining(message);
  }

  private static String json(String type, String value) {
    return """
    {'type':'function','name':'=','children':[{'type':'column','name':['s','b']},\
    {'type':'literal','dataType':'%s','value':%s}]}\
    """
        .formatted(type, value)
        .replace('\'', '"');
  }
}

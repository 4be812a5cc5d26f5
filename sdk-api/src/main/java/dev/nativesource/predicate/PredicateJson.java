package dev.nativesource.predicate;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The contract's JSON form of predicates. Thread-safe. */
public final class PredicateJson {
  static final String EXTRA_NANOSECONDS = "extraNanoseconds";

  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          // Gives the shortest digits on every JDK, which Double.toString does only from 19.
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  private PredicateJson() {}

  /**
   * Returns whether a library may be offered this {@linkplain Predicate#bind bound} predicate. It
   * may not if it holds NaN, an infinity, an interval literal, a column with a non-binary
   * collation, or something that Spark has no way to send: a comparison that needs a cast, a search
   * in binaries, or an IN without candidates. Of the types that version 1 lacks, timestamps, times
   * and UUIDs are compared in a library, and only as columns of the schema.
   */
  public static boolean isPushable(Predicate bound, SourceSchema schema) {
    return new Binder(schema).isPushable(bound);
  }

  /** Returns those that are {@linkplain #isPushable pushable}, indexing the schema only once. */
  public static List<Predicate> pushable(List<Predicate> bound, SourceSchema schema) {
    return bound.stream().filter(new Binder(schema)::isPushable).toList();
  }

  /**
   * Returns compact ASCII JSON. It also encodes what is not pushable: NaN and the infinities as
   * strings, intervals and durations as counts of their unit, and the {@linkplain
   * Literal#extraNanoseconds extra nanoseconds} of a time under that key.
   */
  public static String encode(Predicate predicate) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      write(predicate.balanced(), json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /**
   * Reads what {@link #encode} or Spark wrote.
   *
   * @throws IllegalArgumentException if the text is not a predicate, or passes a limit
   */
  public static Predicate decode(String json) {
    return decode(json, Predicate.class, "a function");
  }

  /** Reads a literal's node on its own, and fails as {@link #decode} does. */
  public static Literal decodeLiteral(String json) {
    return decode(json, Literal.class, "a literal");
  }

  private static <T extends Expression> T decode(String json, Class<T> kind, String expected) {
    try (JsonParser parser = JSON.createParser(json)) {
      Expression root = new PredicateReader(parser).read();
      if (!kind.isInstance(root)) {
        throw new IllegalArgumentException(
            "expected " + expected + " but found " + Sql.brief(root));
      }
      return kind.cast(root);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("Invalid predicate JSON: " + e.getOriginalMessage(), e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Invalid predicate JSON: " + e.getMessage(), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void write(Expression expression, JsonGenerator json) throws IOException {
    json.writeStartObject();
    if (expression instanceof ColumnReference column) {
      json.writeStringField("type", "column");
      json.writeArrayFieldStart("name");
      for (String name : column.path()) {
        json.writeString(name);
      }
      json.writeEndArray();
    } else if (expression instanceof Literal literal) {
      json.writeStringField("type", "literal");
      json.writeStringField("dataType", literal.type().toString());
      json.writeFieldName("value");
      writeValue(literal.value(), json);
      if (literal.extraNanoseconds() != 0) {
        json.writeNumberField(EXTRA_NANOSECONDS, literal.extraNanoseconds());
      }
    } else if (expression instanceof Predicate predicate) {
      json.writeStringField("type", "function");
      json.writeStringField("name", predicate.operator().symbol());
      json.writeArrayFieldStart("children");
      for (Expression child : predicate.children()) {
        write(child, json);
      }
      json.writeEndArray();
    }
    json.writeEndObject();
  }

  private static void writeValue(@Nullable Object value, JsonGenerator json) throws IOException {
    if (value instanceof BigDecimal number) {
      json.writeString(number.toPlainString());
    } else if (value instanceof byte[] bytes) {
      json.writeString(Base64.getEncoder().encodeToString(bytes));
    } else if (value instanceof UUID id) {
      json.writeString(id.toString());
    } else {
      // Without a codec, this writes null, strings and boxed primitives as themselves.
      json.writeObject(value);
    }
  }
}

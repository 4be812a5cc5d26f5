package dev.nativesource.stream;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** A position in a stream, as the library wrote it. Two offsets are equal when their text is. */
public record Offset(String json) implements Serializable {
  private static final JsonFactory JSON = new JsonFactory();

  /**
   * Checks the text.
   *
   * @throws IllegalArgumentException unless it is one JSON value on one line
   */
  public Offset {
    String problem = problemWith(json);
    if (problem != null) {
      throw new IllegalArgumentException(
          "expected an offset that is JSON on one line but found " + problem);
    }
  }

  private static @Nullable String problemWith(String json) {
    if (json.contains("\n") || json.contains("\r")) {
      return "several lines";
    }
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() == null) {
        return "nothing";
      }
      return parser.skipChildren().nextToken() == null ? null : "several values";
    } catch (JsonProcessingException e) {
      return "other text: " + e.getOriginalMessage();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return json;
  }
}

package dev.nativesource.internal.filter;

import static dev.nativesource.predicate.Predicates.not;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cases that the Rust and C++ evaluators pass too. */
class CommonCasesTest {
  @ParameterizedTest
  @ValueSource(strings = {"cases.json", "arrow-types.json"})
  void agreesWithTheOtherEvaluators(String name) throws IOException {
    Path file = Path.of(System.getProperty("repository.root"), "compatibility/predicates", name);
    JsonNode root = new ObjectMapper().readTree(file.toFile());
    try (Table table = new Table()) {
      for (JsonNode column : root.get("columns")) {
        Object[] values =
            IntStream.range(0, column.get("values").size())
                .mapToObj(row -> value(column, row))
                .toArray();
        table.add(column.get("name").asText(), type(column), values);
      }
      assertThat(root.get("cases"))
          .isNotEmpty()
          .allSatisfy(
              example -> {
                Predicate predicate = PredicateJson.decode(example.get("predicate").toString());
                String truth = example.get("truth").asText();
                assertThat(table.select(predicate)).isEqualTo(rows(truth, 'T'));
                assertThat(table.select(not(predicate))).isEqualTo(rows(truth, 'F'));
              });
    }
  }

  private static int[] rows(String truth, char letter) {
    return IntStream.range(0, truth.length()).filter(row -> truth.charAt(row) == letter).toArray();
  }

  private static ColumnType type(JsonNode column) {
    if (!column.has("fields")) {
      ColumnType type = literal(column, 0).type();
      if (column.has("zone") && type.arrowType() instanceof ArrowType.Timestamp time) {
        return ColumnType.of(new ArrowType.Timestamp(time.getUnit(), column.get("zone").asText()));
      }
      return column.has("extension")
          ? new ColumnType.Extension(column.get("extension").asText(), "", type)
          : type;
    }
    return new ColumnType.Struct(
        column
            .get("fields")
            .valueStream()
            .map(field -> Column.optional(field.get("name").asText(), type(field)))
            .toList());
  }

  private static Object value(JsonNode column, int row) {
    if (column.get("values").get(row).isNull()) {
      return null;
    }
    return column.has("fields")
        ? column.get("fields").valueStream().map(field -> value(field, row)).toList()
        : literal(column, row).value();
  }

  private static Literal literal(JsonNode column, int row) {
    String json =
        """
        {"type":"function","name":"IS_NULL","children":[{"type":"literal","dataType":%s,"value":%s}]}
        """
            .formatted(column.get("dataType"), column.get("values").get(row));
    return (Literal) PredicateJson.decode(json).children().get(0);
  }
}

package dev.nativesource.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.ColumnType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The predicates that Apache Spark pushes for 28 filters, with the rows that it keeps. */
class SparkCasesTest {
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  @Test
  void agreesWithSpark() throws IOException {
    Path file =
        Path.of(System.getProperty("repository.root"), "../shared/data/predicate-cases.json");
    assumeTrue(Files.exists(file), "Spark's predicate cases are not installed");
    String text = Files.readString(file);
    JsonNode root = JSON.readTree(text);
    assertThat(root.get("cases")).hasSize(28);
    try (Table table = new Table()) {
      table.add("i", ColumnType.INTEGER, column(root, 1, JsonNode::asInt));
      table.add("d", ColumnType.DOUBLE, column(root, 2, value -> Double.valueOf(value.asText())));
      table.add("s", ColumnType.STRING, column(root, 3, JsonNode::asText));
      table.add("id", ColumnType.INTEGER, column(root, 0, JsonNode::asInt));
      for (JsonNode example : root.get("cases")) {
        String sql = example.get("sql").asText();
        List<Predicate> predicates = new ArrayList<>();
        for (JsonNode node : example.get("predicates")) {
          String json = JSON.writeValueAsString(node);
          assertThat(text).as("the bytes that Spark wrote").contains(json);
          Predicate bound = PredicateJson.decode(json).bind(table.schema());
          assertThat(PredicateJson.encode(bound)).as(sql).isEqualTo(json);
          assertThat(PredicateJson.isPushable(bound, table.schema())).as(sql).isTrue();
          predicates.add(bound);
        }
        assertThat(RowFilter.compile(predicates, table.schema()).select(8, table.arrays))
            .as(sql)
            .isEqualTo(JSON.treeToValue(example.get("rows"), int[].class));
      }
    }
  }

  private static Object[] column(JsonNode root, int index, Function<JsonNode, Object> read) {
    List<Object> values = new ArrayList<>();
    root.get("rows")
        .forEach(r -> values.add(r.get(index).isNull() ? null : read.apply(r.get(index))));
    return values.toArray();
  }
}

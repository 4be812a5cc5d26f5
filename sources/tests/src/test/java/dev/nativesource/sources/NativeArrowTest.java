package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIf;

class NativeArrowTest {
  @TestFactory
  @EnabledIf("dev.nativesource.sources.Samples#hasPublicData")
  Stream<DynamicTest> publicFilesMatchTheirJson() throws IOException {
    return Samples.publicFiles("arrow", ".stream").stream()
        .map(file -> dynamicTest(file.getFileName().toString(), () -> compare(file)));
  }

  private static void compare(Path file) throws IOException {
    var expected = new IntegrationJson(Path.of(file.toString().replace(".stream", ".json.gz")));
    try (var source = Samples.open("native_arrow", file)) {
      List<String> names = source.schema().names();
      assertThat(names)
          .isEqualTo(expected.fields().stream().map(field -> field.get("name").asText()).toList());
      for (int i = 0; i < names.size(); i++) {
        String name = names.get(i);
        if (expected.fields().get(i).at("/type/name").asText().equals("time")) {
          assertThatThrownBy(() -> source.scan().select(name))
              .hasMessageContaining("column " + name + " has an unsupported type");
          assertThatThrownBy(() -> Samples.rows(source.scan()))
              .hasMessageContaining(name)
              .hasMessageContaining("unsupported type");
        } else if (expected.column(i).contains(IntegrationJson.DOES_NOT_FIT)) {
          assertThatThrownBy(() -> Samples.rows(source.scan().select(name)))
              .hasMessageContaining("column " + name + ", expected a value that fits");
        } else {
          boolean unique = Collections.frequency(names, name) == 1;
          int position = unique ? 0 : i;
          var rows = Samples.rows(unique ? source.scan().select(name) : source.scan());
          assertThat(rows.stream().map(row -> row.get(position)).toList())
              .as(name)
              .isEqualTo(expected.column(i));
        }
      }
    }
  }
}

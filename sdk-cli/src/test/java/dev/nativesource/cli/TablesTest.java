package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.value.RecordBatches;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TablesTest {
  private static final String ODD = "a.`b`\u001b[2J\\";

  private static final Path LIBRARY =
      Run.ROOT
          .resolve("build/cargo/release")
          .resolve(System.mapLibraryName("spark_datasource_reference"));

  record Item(long id) {}

  @TempDir Path catalog;

  @BeforeEach
  void writeTables() throws IOException {
    Path sales = Files.createDirectory(catalog.resolve("sales"));
    write(sales.resolve("orders.arrow"), new Item(1));
    write(catalog.resolve(ODD + ".arrow"), new Item(2));
  }

  private static void write(Path file, Item item) throws IOException {
    try (var allocator = new RootAllocator();
        var batches = RecordBatches.of(Item.class, List.of(item).iterator(), allocator);
        var writer =
            new ArrowFileWriter(
                batches.getVectorSchemaRoot(),
                null,
                Channels.newChannel(Files.newOutputStream(file)))) {
      batches.loadNextBatch();
      writer.writeBatch();
    }
  }

  private Run run(String command, Object... more) {
    var source =
        Stream.of(command, "reference", catalog, "--library", LIBRARY, "-o", "password=hunter2");
    return Run.of(Stream.concat(source, Stream.of(more)).toArray());
  }

  @Test
  void eachPrintedNameIsTextAndOpensItsTable() {
    List<String> names = run("tables").lines();

    assertThat(names).containsExactlyInAnyOrder("`a.``b``\\u001b[2J\\\\`", "sales.orders");
    assertThat(names)
        .flatMap(name -> run("read", "--table", name, "--format", "jsonl").lines())
        .containsExactlyInAnyOrder("{\"id\":1}", "{\"id\":2}");
  }

  @Test
  void aWrongNameIsRefused() {
    assertThat(run("schema", "--table", "sales.returns").error())
        .endsWith("there is no table sales.returns");
    assertThat(run("check", "--table", "returns").error()).endsWith("there is no table returns");
    assertThat(run("schema", "--table", "sales..orders").error()).contains("--table needs names");
    assertThat(run("tables", "-o", "off=catalog").error()).contains("does not declare CATALOG");
  }

  @Test
  void aLibrarysErrorLosesTheSecret() {
    Run failed =
        Run.of(
            "read",
            "reference",
            catalog.resolve("hunter2/none"),
            "--library",
            LIBRARY,
            "-o",
            "password=hunter2",
            "-v");

    assertThat(failed.status()).isEqualTo(1);
    assertThat(failed.err()).contains("reference could not").doesNotContain("hunter2");
  }
}

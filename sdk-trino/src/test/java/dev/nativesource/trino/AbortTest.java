package dev.nativesource.trino;

import static io.trino.spi.type.BigintType.BIGINT;
import static io.trino.testing.TestingConnectorSession.SESSION;
import static io.trino.testing.TestingPageSinkId.TESTING_PAGE_SINK_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.trino.catalog.Catalog;
import dev.nativesource.trino.write.NativePageSinkProvider;
import dev.nativesource.trino.write.PendingInsert;
import io.trino.spi.Page;
import io.trino.spi.TrinoException;
import io.trino.spi.block.RunLengthEncodedBlock;
import io.trino.spi.connector.ConnectorPageSink;
import io.trino.spi.connector.SchemaTableName;
import io.trino.testing.TestingConnectorContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Makes Trino's calls in the orders that a failing query reaches only by a race. */
class AbortTest {
  @TempDir Path directory;
  private PendingInsert insert;
  private ConnectorPageSink sink;

  private void begin(String source) {
    Map<String, String> options = Map.of("path", directory.toString());
    Catalog catalog =
        new Catalog(
            Trino.properties(source, options, Optional.of("id bigint")),
            new TestingConnectorContext());
    insert =
        PendingInsert.begin(
            catalog.describe(
                catalog
                    .find(new SchemaTableName("default", "t"), SESSION.getIdentity())
                    .orElseThrow()));
    sink =
        new NativePageSinkProvider(catalog)
            .createPageSink(
                new NativeTransactionHandle(UUID.randomUUID()),
                SESSION,
                insert.handle(),
                Optional.of(insert.credentials()),
                TESTING_PAGE_SINK_ID);
  }

  private void write() {
    sink.appendPage(new Page(RunLengthEncodedBlock.create(BIGINT, 7L, 3))).join();
  }

  private void writeAndFinish() throws IOException {
    write();
    assertThat(sink.finish().join()).hasSize(1);
    assertThat(filesWithData()).isNotEmpty();
  }

  private List<Path> filesWithData() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> Files.isRegularFile(file) && file.toFile().length() > 0).toList();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpp_jsonl", "native_parquet"})
  void theCoordinatorRemovesAFinishedPartThatItNeverHeardOf(String source) throws IOException {
    begin(source);
    writeAndFinish();
    insert.close();
    assertThat(filesWithData()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpp_jsonl", "native_parquet"})
  void aWriterRemovesItsFinishedPartIfTrinoDropsTheResult(String source) throws IOException {
    begin(source);
    writeAndFinish();
    sink.abort();
    assertThat(filesWithData()).isEmpty();
    insert.close();
  }

  @ParameterizedTest
  @CsvSource({"cpp_jsonl,true", "cpp_jsonl,false", "native_parquet,true", "native_parquet,false"})
  void aWriterThatOutlivesTheAbortLeavesNothing(String source, boolean hadBegun)
      throws IOException {
    begin(source);
    if (hadBegun) {
      write();
    }
    insert.close();
    try {
      write();
      sink.finish().join();
    } catch (TrinoException theWriteHasEnded) {
      sink.abort();
    }
    assertThat(filesWithData()).isEmpty();
  }
}

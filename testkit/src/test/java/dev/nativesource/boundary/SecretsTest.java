package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Commands.log;
import static dev.nativesource.testlibrary.Commands.reply;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.nativesource.Cancellation;
import dev.nativesource.NativeSource;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Logs;
import dev.nativesource.testlibrary.ReferenceSource;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A secret option reaches the library's tasks, and nothing that is stored or shown. */
class SecretsTest extends BoundaryTest {
  private static final String PASSWORD = "c0rrect $horse\\";

  record Item(long id) {}

  private Script secretive() {
    var declared =
        OpenReplyCompanion.newBuilder()
            .addExtensions(Extensions.Extension.EXTENSION_SECRETS)
            .addSecretOptions("password")
            .addSecretOptions("token");
    return ids()
        .option("PASSWORD", PASSWORD)
        .on(
            "open_source",
            reply(
                Messages.OpenReply.newBuilder().addAllCapabilitiesValue(List.of(1, 3)), declared));
  }

  @Test
  void aRestoredPartitionNeedsItsSecretsAgain(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("items.arrow");
    ReferenceSource.write(file, Item.class, List.of(List.of(new Item(7))));
    Discovery discovery = TestLibrary.discovery(ReferenceSource.LIBRARY);
    try (NativeSource source = ReferenceSource.open(file, "Password", PASSWORD)) {
      Partition planned = source.scan().partitions().get(0);
      Partition restored = Partition.fromBytes(planned.toBytes());
      Function<Map<String, String>, List<Object>> read =
          secrets ->
              Rows.firstColumn(
                  restored.open(
                      allocator,
                      ReadOptions.defaults().withDiscovery(discovery.withSecrets(secrets))));

      assertThat(source.secrets().reveal()).isEqualTo(Map.of("password", PASSWORD));
      assertThat(
              List.of(
                      source,
                      source.secrets(),
                      source.scan(),
                      planned,
                      new String(planned.toBytes(), ISO_8859_1))
                  .toString())
          .doesNotContain(PASSWORD);
      assertThat(Rows.firstColumn(planned.open(allocator))).containsExactly(7L);
      assertThat(read.apply(Map.of("PASSWORD", PASSWORD, "other", "x"))).containsExactly(7L);
      assertFails(
          INVALID_ARGUMENT, () -> read.apply(Map.of()), "secret option password", "withSecrets");
      assertFails(SOURCE_FAILED, () -> read.apply(Map.of("password", "wrong")), "another");
    }
  }

  @Test
  void aRestoredFactoryGivesItsTasksTheSecretsAgain() {
    Script script = secretive();
    NativeSource source = open(script);
    assertThat(source.secretOptions()).containsExactly("password", "token");
    try (Writer writer = source.writer(SourceSchema.of(ID), WriteMode.APPEND)) {
      TaskWriterFactory restored = TaskWriterFactory.fromBytes(writer.taskFactory().toBytes());
      Consumer<Discovery> task =
          discovery -> restored.open(TaskContext.of(0, 0), new Cancellation(), discovery).close();

      assertFails(
          INVALID_ARGUMENT, () -> task.accept(TestLibrary.discovery()), "secret option password");
      task.accept(TestLibrary.discovery().withSecrets(script.options()));
    }
    assertThat(script.ledger().texts("task_secret")).containsExactly(PASSWORD);
  }

  @Test
  void onlyWhatNeedsANewFormatHasOne() {
    Function<Script, List<Integer>> versions =
        script -> {
          NativeSource source = open(script);
          try (Writer writer = source.writer(SourceSchema.of(ID), WriteMode.APPEND)) {
            return List.of(
                (int) source.scan().partitions().get(0).toBytes()[3],
                (int) writer.taskFactory().toBytes()[3]);
          }
        };

    assertThat(versions.apply(secretive())).containsExactly(4, 3);
    assertThat(
            versions.apply(
                ids().option("capabilities", "1 3").option("extensions", "1 10 11 12 13 15 16")))
        .containsExactly(1, 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"infer_schema", "open_reader", "plan_partitions", "open_partition", "read"})
  void errorsAndLogsHaveTheNameInPlaceOfTheValue(String step) {
    Logs.clear();
    NativeSource source =
        open(secretive().on(step, log(1, "trying " + PASSWORD), fail(PASSWORD + " is wrong")));

    assertFails(SOURCE_FAILED, () -> rows(source.scan()), "<password> is wrong");
    assertThat(Logs.lines())
        .anyMatch(line -> line.endsWith("trying <password>"))
        .noneMatch(line -> line.contains(PASSWORD));
  }

  @Test
  void theLastWordsOfAWorkerLoseTheSecret() {
    assumeTrue(TestLibrary.ISOLATED);
    Script script =
        secretive().in(TestLibrary.discovery("-DBUILD_TAG=16")).stream(
            "print " + Commands.text("using " + PASSWORD + "\n"), "exit 3");

    assertFails(ErrorCode.WORKER_LOST, () -> rows(open(script).scan()), "using <password>");
    assertThat(Logs.lines()).noneMatch(line -> line.contains(PASSWORD));
  }
}

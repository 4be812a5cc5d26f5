package dev.nativesource.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.nativesource.Cancellation;
import dev.nativesource.TaskContext;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.flink.NativeTable;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.TaskWriterFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A release's values with secrets, pruned fields and runtime filters. */
class StoredExtensionsTest extends ReleaseTest {
  static final Map<String, String> SECRETS = Map.of("password", "not a real one");
  private static final Discovery WITH_SECRETS = Discovery.standard().withSecrets(SECRETS);
  private static final ReadOptions OPTIONS = ReadOptions.defaults().withDiscovery(WITH_SECRETS);

  @AutoClose private final RootAllocator allocator = new RootAllocator();
  private NativeTable rows;

  @BeforeEach
  void describeRows() {
    assumeFalse(version.equals("0.1.0"), "that release has no such values");
    rows = Sources.lines(release, "packages/rows");
  }

  @ParameterizedTest
  @EnumSource
  void aPartitionKeepsItsFieldsAndTheNamesOfItsSecrets(Form form) throws Exception {
    Partition partition = load("partition", form, Partition::fromBytes);

    assertThatThrownBy(() -> Rows.drain(partition.open(allocator)))
        .hasMessageContaining("secret option password");
    assertThat(Rows.firstColumn(partition.open(allocator, OPTIONS)))
        .containsExactly(List.of(3L), List.of(4L));
  }

  @ParameterizedTest
  @EnumSource
  void aTaskWriterFactoryNeedsItsSecrets(Form form) throws Exception {
    TaskWriterFactory factory = load("task-writer-factory", form, TaskWriterFactory::fromBytes);

    assertThatThrownBy(() -> factory.open(0)).hasMessageContaining("secret option password");
    TaskWriter task = factory.open(TaskContext.of(0, 0), new Cancellation(), WITH_SECRETS);
    assertThat(Sources.finish(task, rows).rowCount()).isEqualTo(12);
  }

  @ParameterizedTest
  @EnumSource
  void aFileReaderFactoryNeedsItsSecrets(Form form) throws Exception {
    FileReaderFactory factory = load("file-reader-factory", form, FileReaderFactory::fromBytes);
    Partition range = factory.partition(release.resolve("packages/rows"), 22, 33);

    assertThatThrownBy(() -> Rows.drain(range.open(allocator)))
        .hasMessageContaining("secret option password");
    assertThat(Rows.firstColumn(range.open(allocator, OPTIONS))).isEqualTo(Sources.ids(2, 5));
  }

  @ParameterizedTest
  @EnumSource
  void aFileWriterFactoryNeedsItsSecrets(Form form) throws Exception {
    FileWriterFactory factory = load("file-writer-factory", form, FileWriterFactory::fromBytes);
    Path file = release.resolve("extended/written");

    assertThatThrownBy(() -> factory.open(file)).hasMessageContaining("secret option password");
    Sources.finish(
        factory.open(file, TaskContext.of(0, 0), new Cancellation(), WITH_SECRETS), rows);
    assertThat(file).hasSameBinaryContentAs(release.resolve("packages/rows"));
  }

  private <T> T load(String name, Form form, Function<byte[], T> fromBytes) throws Exception {
    return form.load(release.resolve("extended/" + name), fromBytes);
  }
}

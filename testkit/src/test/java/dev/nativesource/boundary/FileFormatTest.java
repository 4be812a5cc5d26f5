package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_OPERATION;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_TYPE;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.RawArrays.fixed;
import static dev.nativesource.testlibrary.RawArrays.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.file.FileFormat;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.scan.Partition;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.RawArray;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.testlibrary.WireSchemas;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file format is asked only for what it declares. Real files are tested with native_parquet. */
class FileFormatTest extends SinkTest {
  private static final String CALL = "unknown_call";
  private static final SourceSchema SCHEMA = new SourceSchema(List.of(ID));
  private static final Path FILE = Path.of("100% of.ids");
  private static final Column NANOS =
      new Column("t", ColumnType.parse("timestamp(9)"), true, Map.of("note", "kept"));

  private Script format(Extensions.FileFormat.Builder description) {
    return ids()
        .on(
            "open_source",
            reply(
                Extensions.OpenReplyCompanion.newBuilder()
                    .addExtensions(Extensions.Extension.EXTENSION_FILE_FORMAT)
                    .setFileFormat(description)));
  }

  private Script readAndWrite() {
    return format(Extensions.FileFormat.newBuilder().setReadable(true).setWritable(true));
  }

  /** Returns a format whose files hold one {@link #NANOS}, which is 5 microseconds. */
  private Script ofNanos(boolean arrowTypes) {
    var reply = Extensions.OpenReplyCompanion.newBuilder();
    reply.addExtensions(Extensions.Extension.EXTENSION_FILE_FORMAT);
    reply.getFileFormatBuilder().setReadable(true).setWritable(true);
    if (arrowTypes) {
      reply.addExtensions(Extensions.Extension.EXTENSION_ARROW_TYPES);
    }
    RawArray values = arrowTypes ? fixed("tsn:UTC", 8, 5000) : fixed("tsu:UTC", 8, 5);
    return script().on("open_source", reply(reply)).sends(struct(values.named("t")));
  }

  /** Returns a state from which a task runs this script. */
  static Messages.SerializeReply stateOf(Script script) {
    // The library looks for the source in the first field, where a BatchReader has it too.
    var reader = Messages.BatchReader.newBuilder();
    reader.getDataSourceBuilder().setName(TestLibrary.NAME).putAllOptions(script.options());
    return Messages.SerializeReply.newBuilder().setState(reader.build().toByteString()).build();
  }

  private static CallRequestCompanion call(Script script) {
    return script.ledger().request(CALL, CallRequestCompanion.parser());
  }

  @Test
  void describesItselfAndRefusesWhatItDoesNotDeclare() {
    var description =
        Extensions.FileFormat.newBuilder()
            .setWritable(true)
            .setFileExtension(".snappy.ids")
            .putSparkSettings("zone", "spark.sql.session.timeZone");
    FileFormat format = open(format(description)).fileFormat();

    assertThat(format.isSplittable()).isFalse();
    assertThat(format.fileExtension()).isEqualTo(".snappy.ids");
    assertThat(format.sparkSettings()).isEqualTo(Map.of("zone", "spark.sql.session.timeZone"));
    assertFails(UNSUPPORTED_OPERATION, () -> format.readerFactory(SCHEMA, List.of()), "FILE_READ");
    assertFails(UNSUPPORTED_OPERATION, () -> format.inferSchema(List.of(FILE)), "FILE_READ");
  }

  @Test
  void anExtensionCannotLeaveItsDirectory() {
    var description =
        Extensions.FileFormat.newBuilder().setWritable(true).setFileExtension("/../x");

    assertFails(CONTRACT_VIOLATED, open(format(description)).fileFormat()::fileExtension, "/../x");
  }

  @Test
  void infersFromAbsolutePaths() {
    var answer = CallReplyCompanion.newBuilder();
    answer.getInferFileSchemaBuilder().setSchema(WireSchemas.of(List.of(ID)));
    Script script = readAndWrite().on(CALL, reply(answer));

    assertThat(open(script).fileFormat().inferSchema(List.of(FILE))).contains(SCHEMA);
    assertThat(
            script
                .ledger()
                .request(CALL, CallRequestCompanion.parser())
                .getInferFileSchema()
                .getPathsList())
        .containsExactly(FILE.toAbsolutePath().toString());
    assertThat(open(readAndWrite()).fileFormat().inferSchema(List.of(FILE))).isEmpty();
  }

  @Test
  void onlyHintsThatTheContractCanCarryAreSent() {
    Script script = readAndWrite();
    FileFormat format = open(script).fileFormat();

    format.readerFactory(
        SCHEMA, List.of(column("id").greaterThan(1), column("id").lessThan(Double.NaN)));

    assertThat(
            script
                .ledger()
                .request(CALL, CallRequestCompanion.parser())
                .getPlanFileReads()
                .getPredicatesJsonList())
        .singleElement()
        .asString()
        .contains("\">\"");
    assertFails(
        INVALID_ARGUMENT,
        () -> format.readerFactory(SCHEMA, List.of(column("other").isNull())),
        "other");
  }

  @Test
  void aColumnOfAnUnsupportedTypeIsRefusedByName() {
    FileFormat format = open(readAndWrite()).fileFormat();
    var schema = new SourceSchema(List.of(Column.optional("shape", ColumnType.UNSUPPORTED)));

    assertFails(UNSUPPORTED_TYPE, () -> format.readerFactory(schema, List.of()), "shape");
    assertFails(UNSUPPORTED_TYPE, () -> format.writerFactory(schema), "shape");
  }

  @Test
  void aFactoryIsRestoredOnlyAsWhatItIs() {
    FileFormat format = open(readAndWrite()).fileFormat();
    byte[] reads = format.readerFactory(SCHEMA, List.of()).toBytes();

    assertThat(FileWriterFactory.fromBytes(format.writerFactory(SCHEMA).toBytes()).schema())
        .isEqualTo(SCHEMA);
    assertThat(FileReaderFactory.fromBytes(reads).partition(FILE, 0, 1).schema()).isEqualTo(SCHEMA);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> FileReaderFactory.fromBytes(reads).partition(FILE, -1, 0))
        .withMessageContaining("0 or more");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> FileWriterFactory.fromBytes(reads))
        .withMessageContaining("not a NativeSource file writer factory");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInferredArrowSchemaCountsOnlyWithItsExtension(boolean arrowTypes) {
    var answer = CallReplyCompanion.newBuilder().setArrowSchema(WireSchemas.arrow(List.of(NANOS)));
    answer.getInferFileSchemaBuilder().setSchema(WireSchemas.of(List.of(NANOS.basic())));
    FileFormat format = open(ofNanos(arrowTypes).on(CALL, reply(answer))).fileFormat();

    assertThat(format.inferSchema(List.of(FILE)))
        .contains(SourceSchema.of(arrowTypes ? NANOS : NANOS.basic()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStoredReaderFactoryKeepsItsTypes(boolean arrowTypes) {
    Script script = ofNanos(arrowTypes);
    script.on(CALL, reply(CallReplyCompanion.newBuilder().setPlanFileReads(stateOf(script))));
    var hint = column("t").greaterThan(Instant.EPOCH.plusNanos(1));
    byte[] bytes =
        open(script).fileFormat().readerFactory(SourceSchema.of(NANOS), List.of(hint)).toBytes();

    Extensions.PlanFileReads sent = call(script).getPlanFileReads();
    assertThat(sent.getSchema()).isEqualTo(WireSchemas.of(List.of(NANOS.basic())));
    if (arrowTypes) {
      assertThat(sent.getArrowSchema()).isEqualTo(WireSchemas.arrow(List.of(NANOS)));
      assertThat(sent.getPredicatesJsonList())
          .singleElement()
          .asString()
          .contains("\"dataType\":\"timestamp(9)\",\"value\":1}");
    } else {
      assertThat(sent.hasArrowSchema()).isFalse();
      assertThat(sent.getPredicatesJsonList()).isEmpty();
    }
    assertThat(bytes[3]).as("the format version").isEqualTo((byte) 2);
    FileReaderFactory restored = FileReaderFactory.fromBytes(bytes);
    assertThat(restored.toBytes()).isEqualTo(bytes);
    Partition partition = Partition.fromBytes(restored.partition(FILE, 0, 1).toBytes());
    assertThat(partition.schema().columns()).containsExactly(NANOS);
    assertThat(Rows.firstColumn(partition.open(allocator))).containsExactly(5000L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStoredWriterFactoryWritesWhatItsFormatKnows(boolean arrowTypes) throws Throwable {
    Script script = ofNanos(arrowTypes);
    script.on(CALL, reply(CallReplyCompanion.newBuilder().setPlanFileWrites(stateOf(script))));
    byte[] bytes = open(script).fileFormat().writerFactory(SourceSchema.of(NANOS)).toBytes();

    Extensions.PlanFileWrites sent = call(script).getPlanFileWrites();
    assertThat(sent.getSchema()).isEqualTo(WireSchemas.of(List.of(NANOS.basic())));
    assertThat(sent.getArrowSchema())
        .isEqualTo(WireSchemas.arrow(arrowTypes ? List.of(NANOS) : List.of()));
    assertThat(bytes[3]).as("the format version").isEqualTo((byte) 2);
    FileWriterFactory restored = FileWriterFactory.fromBytes(bytes);
    assertThat(restored.toBytes()).isEqualTo(bytes);
    assertThat(restored.schema().columns()).containsExactly(NANOS);
    try (var batches = open(oneColumn(NANOS, fixed("tsn:UTC", 8, 5000))).scan().read(allocator);
        var task = restored.open(FILE)) {
      task.writeAll(batches);
      task.commit();
    }
    assertThat(receivedFirsts(script)).containsExactly(arrowTypes ? 5000L : 5L);
  }

  @Test
  void factoriesOfBasicTypesKeepTheFirstVersion() {
    Script script = ofNanos(true);
    FileFormat format = open(script).fileFormat();

    assertThat(format.readerFactory(SCHEMA, List.of()).toBytes()[3]).isEqualTo((byte) 1);
    assertThat(format.writerFactory(SCHEMA).toBytes()[3]).isEqualTo((byte) 1);
    assertThat(script.ledger().requests(CALL, CallRequestCompanion.parser()))
        .hasSize(2)
        .noneMatch(
            it ->
                it.getPlanFileReads().hasArrowSchema() || it.getPlanFileWrites().hasArrowSchema());
  }

  @Test
  void aTypeWithoutABasicFormNeedsTheExtension() {
    FileFormat format = open(ofNanos(false)).fileFormat();
    var schema = SourceSchema.of(Column.optional("at", ColumnType.parse("time(6)")));

    assertFails(
        UNSUPPORTED_TYPE, () -> format.readerFactory(schema, List.of()), "at", "ARROW_TYPES");
    assertFails(UNSUPPORTED_TYPE, () -> format.writerFactory(schema), "at", "ARROW_TYPES");
  }
}

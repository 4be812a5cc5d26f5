package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_ARGUMENT;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_OPERATION;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_TYPE;
import static dev.nativesource.predicate.Predicates.column;
import static dev.nativesource.testlibrary.Commands.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.file.FileFormat;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.WireSchemas;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A file format is asked only for what it declares. Real files are tested with native_parquet. */
class FileFormatTest extends BoundaryTest {
  private static final String CALL = "unknown_call";
  private static final SourceSchema SCHEMA = new SourceSchema(List.of(ID));
  private static final Path FILE = Path.of("100% of.ids");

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
}

package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_OPERATION;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Commands.reply;
import static dev.nativesource.testlibrary.FileCommands.createFile;
import static dev.nativesource.testlibrary.FileCommands.finishFile;
import static dev.nativesource.testlibrary.FileCommands.writeFile;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.file.FileFormat;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.TaskWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A file format gets locations only if it can reach them. */
class FileLocationsTest extends LentFilesTest {
  private static final String CALL = "unknown_call";

  private FileFormat format(Script script, boolean hostFiles, boolean writes) {
    var opened = OpenReplyCompanion.newBuilder().addExtensions(Extension.EXTENSION_FILE_FORMAT);
    opened.getFileFormatBuilder().setReadable(true).setWritable(true);
    if (hostFiles) {
      opened.addExtensions(Extension.EXTENSION_HOST_FILES);
    }
    if (writes) {
      script.on(
          CALL,
          reply(CallReplyCompanion.newBuilder().setPlanFileWrites(FileFormatTest.stateOf(script))));
    }
    return open(script.on("open_source", reply(opened))).fileFormat();
  }

  private FileWriterFactory writing(String... onCommit) {
    return format(lent().on("commit_data_writer", onCommit), true, true).writerFactory(IDS);
  }

  @Test
  void locationsStayAsTheyAreAndLocalNamesBecomeAbsolute() {
    Script script = lent();

    format(script, true, false).inferSchemaAt(List.of(FILE, "near", "file:/far/a%20b"));

    assertThat(
            script
                .ledger()
                .request(CALL, CallRequestCompanion.parser())
                .getInferFileSchema()
                .getPathsList())
        .containsExactly(FILE, Path.of("near").toAbsolutePath().toString(), "/far/a b");
  }

  @Test
  void aFormatWithoutTheExtensionIsGivenNone() {
    FileFormat format = format(lent(), false, false);
    FileReaderFactory readers = format.readerFactory(IDS, List.of());
    FileWriterFactory writers = format.writerFactory(IDS);

    assertFails(
        UNSUPPORTED_OPERATION, () -> format.inferSchemaAt(List.of(FILE)), "HOST_FILES", FILE);
    assertFails(UNSUPPORTED_OPERATION, () -> readers.partition(FILE, 0, 1), "HOST_FILES", FILE);
    assertFails(UNSUPPORTED_OPERATION, () -> writers.open(OUT), "HOST_FILES", OUT);
    assertThat(readers.partition("/local", 0, 1).toBytes())
        .isEqualTo(readers.partition(Path.of("/local"), 0, 1).toBytes());
  }

  @Test
  void aStoredFactoryTakesLocationsButNoPassword() {
    byte[] stored = format(lent(), true, false).readerFactory(IDS, List.of()).toBytes();
    FileReaderFactory readers = FileReaderFactory.fromBytes(stored);

    assertThat(readers.partition(FILE, 0, 1).toBytes()).asString(ISO_8859_1).contains(FILE);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> readers.partition("mem://key:secret@bucket/a", 0, 1))
        .withMessage("mem://***@bucket/a has a password in it");
  }

  @Test
  void aCommittedFileStays() {
    try (TaskWriter task = writing(createFile(OUT), writeFile(1, "new"), finishFile(1)).open(OUT)) {
      task.commit();
    }

    assertThat(io.files).containsEntry(OUT, "new");
  }

  @Test
  void aFinishedFileGoesWithItsFailedTask() {
    try (TaskWriter task = writing(createFile(OUT), finishFile(1), "reply xff").open(OUT)) {
      assertFails(CONTRACT_VIOLATED, task::commit);
    }

    assertThat(io.calls).containsExactly("create", "finish", "delete");
    assertThat(io.files).doesNotContainKey(OUT);
  }

  @Test
  void aFailedTaskLeavesTheFileThatItWouldHaveReplaced() {
    try (TaskWriter task = writing(createFile(FILE), writeFile(1, "new"), fail("no")).open(FILE)) {
      assertFails(SOURCE_FAILED, task::commit);
    }

    assertThat(io.files).containsEntry(FILE, "0123456789");
  }
}

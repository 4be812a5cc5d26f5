package dev.nativesource.boundary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.wire.FileMessages.Failure;
import dev.nativesource.internal.wire.FileMessages.FileReply;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import dev.nativesource.testlibrary.WatchedFileIO;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** What the tests of the host's files share. Each ends with no file open and no buffer touched. */
abstract class LentFilesTest extends SinkTest {
  static final String FILE = "mem://bucket/a b%20.txt";
  static final String OUT = "mem://bucket/out";

  final WatchedFileIO io = new WatchedFileIO();
  final Discovery lending = TestLibrary.discovery().withFileIO(io);

  LentFilesTest() {
    io.files.put(FILE, "0123456789");
  }

  @AfterEach
  final void nothingIsOpenOrTouched() throws InterruptedException {
    await(() -> io.openFiles() == 0);
    Script check = script().on("open_source", "free_file_buffers");
    check.open().close();
    assertThat(check.ledger().texts("file_buffer")).doesNotContain("touched");
  }

  /** Returns a source and sink that takes up the extension. */
  final Script lent() {
    return ids().in(lending).option("extensions", "1 9").option("capabilities", "1 3");
  }

  /** Runs commands in a partition reader, and returns its script once that is closed. */
  final Script run(String... commands) {
    Script script = lent().stream(commands);
    firsts(open(script).scan());
    return script;
  }

  static List<FileReply> replies(Script script) {
    return script.ledger().requests("file_reply", FileReply.parser());
  }

  static List<Failure> failures(Script script) {
    return replies(script).stream()
        .filter(FileReply::hasFailure)
        .map(FileReply::getFailure)
        .toList();
  }
}

package dev.nativesource.worker;

import static dev.nativesource.error.ErrorCode.WORKER_LOST;
import static dev.nativesource.testlibrary.FileCommands.createFile;
import static dev.nativesource.testlibrary.FileCommands.inBackground;
import static dev.nativesource.testlibrary.FileCommands.openFile;
import static dev.nativesource.testlibrary.FileCommands.readFile;
import static dev.nativesource.testlibrary.FileCommands.writeFile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.WatchedFileIO;
import java.util.concurrent.CountDownLatch;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.junit.jupiter.api.Test;

/** The host frees the files of a worker that is lost. */
class WorkerFilesTest extends IsolatedTest {
  private static final String FILE = "mem:/in";
  private static final String OUT = "mem:/out";

  private final WatchedFileIO io = new WatchedFileIO();

  private Script lent() {
    io.files.put(FILE, "0123456789");
    return ids().in(ISOLATED.withFileIO(io)).option("extensions", "1 9");
  }

  @Test
  void aCrashAbortsItsUploads() {
    Script script =
        lent().stream(openFile(FILE), createFile(OUT), writeFile(2, "half"), "segfault");

    Workers.assertFails(WORKER_LOST, () -> read(script), "SIGSEGV");

    assertThat(io.calls).contains("write", "close", "abort");
    assertThat(io.openFiles()).isZero();
    assertThat(io.files).containsOnlyKeys(FILE);
  }

  @Test
  void anIdleHandleLosesItsFilesAndItsReadsWithItsWorker() throws Exception {
    io.before("read", new CountDownLatch(1)::await);
    Script script =
        lent().stream(openFile(FILE), createFile(OUT), inBackground(readFile(1, 0, 10)), BATCH);

    try (NativeSource source = script.open();
        ArrowReader reader = source.scan().read(allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      Workers.await(() -> io.calls.contains("read"));
      Workers.killAll();

      Workers.await(() -> io.openFiles() == 0 && io.calls.contains("interrupted read"));
      assertThat(io.files).containsOnlyKeys(FILE);
    }
  }
}

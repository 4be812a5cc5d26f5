package dev.nativesource.testlibrary;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.util.TransferPair;

/**
 * Reads and writes on a virtual thread, with a library that was built with {@code -DGATED}. Each
 * entry into the library waits until another virtual thread has run, which on one carrier it never
 * does if the entry holds that carrier.
 */
public final class OneCarrierMain {
  private static final Map<String, String> OPTIONS =
      Map.of("shape", "mixed16", "batches", "2", "capabilities", "1 3", "on.write", "discard");

  private OneCarrierMain() {}

  /** Takes the library's file. */
  public static void main(String[] arguments) throws Exception {
    Path gate = Path.of(System.getenv("GATE"));
    Discovery library = TestLibrary.discovery(Path.of(arguments[0]));
    Threads threads = Threads.virtualThreadPerTask();
    try (var ask = new RandomAccessFile(gate.resolve("ask").toFile(), "rw");
        var answer = new RandomAccessFile(gate.resolve("answer").toFile(), "rw")) {
      // A rehearsal, because the JVM cannot link its native methods while a library is loading.
      answer.write(0);
      answer.read();
      letAnotherThreadRun(threads);
      Future<Long> rows =
          threads.submit(
              () -> {
                try {
                  return copy(library);
                } finally {
                  ask.write(1);
                }
              });
      boolean entered = false;
      while (ask.read() == 0) {
        entered = true;
        letAnotherThreadRun(threads);
        answer.write(0);
      }
      System.out.println(rows.get() + " rows" + (entered ? "" : ", but through no gate"));
    }
  }

  private static void letAnotherThreadRun(Threads threads)
      throws InterruptedException, ExecutionException {
    try {
      threads.submit(() -> {}).get(60, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      System.out.println("a call holds the carrier");
      Runtime.getRuntime().halt(1);
    }
  }

  private static long copy(Discovery library) throws IOException {
    try (var source = NativeSource.open(TestLibrary.NAME, OPTIONS, library);
        var allocator = new RootAllocator();
        ArrowReader batches = source.scan().read(allocator)) {
      // Before Java 24, Arrow holds the carrier while it frees a buffer that was moved.
      if (Runtime.version().feature() >= 24) {
        releaseByWayOfArrow(source, allocator);
      }
      return source.write(batches, WriteMode.APPEND);
    }
  }

  private static void releaseByWayOfArrow(NativeSource source, BufferAllocator allocator)
      throws IOException {
    TransferPair move;
    try (ArrowReader batches = source.scan().read(allocator)) {
      batches.loadNextBatch();
      move = batches.getVectorSchemaRoot().getVector(0).getTransferPair(allocator);
      move.transfer();
    }
    move.getTo().close();
  }
}

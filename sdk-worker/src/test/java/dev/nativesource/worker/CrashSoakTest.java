package dev.nativesource.worker;

import static dev.nativesource.error.ErrorCode.WORKER_LOST;
import static dev.nativesource.worker.Workers.assertFails;
import static dev.nativesource.write.WriteMode.APPEND;
import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Signals the workers of real sources at random moments of reads and writes that would never end
 * otherwise. {@code -Dcrashes=100} makes a longer run.
 */
@EnabledOnOs(OS.LINUX)
class CrashSoakTest {
  private static final int CRASHES = Integer.getInteger("crashes", 10);
  private static final List<String> SIGNALS = List.of("SEGV", "ABRT", "KILL", "ALRM");
  private static final long ENDLESS = 1L << 50;
  private static final long ROWS = 20_000;
  private static final Path ROOT = Path.of(System.getProperty("repository.root"));
  private static final Discovery SAMPLES =
      Discovery.standard().withDirectories(List.of(ROOT.resolve("build/cargo/release")));
  private static final Discovery ISOLATED = SAMPLES.withIsolation(Isolation.inWorker());

  private final Random random = new Random(7);
  private final BufferAllocator allocator = new RootAllocator();
  @TempDir Path directory;

  private static NativeSource range(long end, Discovery discovery) {
    return NativeSource.open("rust_range", Map.of("end", "" + end, "partitions", "1"), discovery);
  }

  private static NativeSource parquet(Path path, Discovery discovery) {
    return NativeSource.open("native_parquet", Map.of("path", path.toString()), discovery);
  }

  /** A read or a write, which calls back at each batch. */
  private interface Work {
    long run(Runnable onBatch) throws IOException;
  }

  /** Returns the number of rows, which must count up from 0. */
  private long count(NativeSource ids, Runnable onBatch) throws IOException {
    long next = 0;
    try (ids;
        ArrowReader batches = ids.scan().read(allocator)) {
      while (batches.loadNextBatch()) {
        onBatch.run();
        var column = (BigIntVector) batches.getVectorSchemaRoot().getVector(0);
        for (int row = 0; row < column.getValueCount(); row++, next++) {
          if (column.get(row) != next) {
            throw new AssertionError("Row " + next + " is " + column.get(row));
          }
        }
      }
    }
    return next;
  }

  private long write(long rows, Path path, Runnable onBatch) throws IOException {
    try (NativeSource source = range(rows, SAMPLES);
        ArrowReader batches = source.scan().read(allocator);
        NativeSource sink = parquet(path, ISOLATED)) {
      return sink.write(watched(batches, onBatch), APPEND);
    }
  }

  private ArrowReader watched(ArrowReader batches, Runnable onBatch) {
    return new ArrowReader(allocator) {
      @Override
      public boolean loadNextBatch() throws IOException {
        onBatch.run();
        return batches.loadNextBatch();
      }

      @Override
      public VectorSchemaRoot getVectorSchemaRoot() throws IOException {
        return batches.getVectorSchemaRoot();
      }

      @Override
      public long bytesRead() {
        return batches.bytesRead();
      }

      @Override
      protected Schema readSchema() throws IOException {
        return getVectorSchemaRoot().getSchema();
      }

      @Override
      protected void closeReadSource() {}
    };
  }

  private void crash(ProcessHandle worker, Work work) throws Exception {
    String signal = SIGNALS.get(random.nextInt(SIGNALS.size()));
    Duration delay = Duration.ofNanos(random.nextInt(100_000_000));
    var begun = new CountDownLatch(1);
    var crash =
        new FutureTask<>(
            () -> {
              // Work that has not reached this worker yet would get a fresh one, and never end.
              begun.await();
              Thread.sleep(delay);
              Workers.signal(worker, signal);
              try {
                return !worker.onExit().get(2, TimeUnit.MINUTES).isAlive();
              } finally {
                // One that survives would write until the disk is full.
                worker.destroyForcibly();
              }
            });
    Thread.ofPlatform().daemon().start(crash);
    assertFails(
            WORKER_LOST, () -> work.run(begun::countDown), worker.pid() + " died of SIG" + signal)
        .hasNoSuppressedExceptions();
    assertThat(crash.get()).isTrue();
    assertThat(worker.isAlive()).isFalse();
    assertThat(allocator.getAllocatedMemory()).isZero();
  }

  /** Returns the one worker that is not among those known. */
  private static ProcessHandle newWorker(Set<ProcessHandle> known) {
    List<ProcessHandle> fresh = Workers.running().stream().filter(not(known::contains)).toList();
    assertThat(fresh).hasSize(1);
    return fresh.getFirst();
  }

  private static List<Path> filesIn(Path directory, int depth) throws IOException {
    try (Stream<Path> files = Files.walk(directory, depth)) {
      return files.sorted().toList();
    }
  }

  /** Surefire writes its reports at any time, and a machine may be set to keep core dumps. */
  private static List<Path> ownFilesIn(Path directory) throws IOException {
    return filesIn(directory, 1).stream()
        .filter(file -> !file.getFileName().toString().matches("(surefire|core).*"))
        .toList();
  }

  /** The JDK closes the pipes of a process a little after it has ended. */
  private static void awaitNoChannelBeyond(List<String> known) throws Exception {
    Workers.await(
        () -> {
          List<String> open = new ArrayList<>(channels());
          known.forEach(open::remove);
          return open.isEmpty();
        });
  }

  private static List<String> channels() throws IOException {
    return Workers.descriptors(ProcessHandle.current()).stream()
        .filter(name -> !name.startsWith("/") || name.endsWith("(deleted)"))
        .toList();
  }

  @Test
  @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void noCrashLeavesAShortResultOrAnythingElse() throws Exception {
    // The JDK opens a few descriptors of its own, for good, with its first socket.
    range(1, ISOLATED).close();
    Workers.killAll();
    List<String> channels = channels();
    Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    List<Path> temporaryFiles = ownFilesIn(temporary);
    List<Path> workingFiles = ownFilesIn(Path.of(""));

    range(1, ISOLATED).close();
    parquet(directory, ISOLATED).close();
    Set<ProcessHandle> planners = new HashSet<>(Workers.running());
    for (int round = 0; round < CRASHES; round++) {
      if (round % 2 == 0) {
        assertThat(count(range(ROWS, ISOLATED), () -> {})).isEqualTo(ROWS);
        crash(newWorker(planners), onBatch -> count(range(ENDLESS, ISOLATED), onBatch));
      } else {
        Path path = directory.resolve("round-" + round);
        assertThat(write(ROWS, path, () -> {})).isEqualTo(ROWS);
        List<Path> committed = filesIn(path, 9);
        crash(newWorker(planners), onBatch -> write(ENDLESS, path, onBatch));
        assertThat(filesIn(path, 9)).isEqualTo(committed);
        assertThat(count(parquet(path, SAMPLES), () -> {})).isEqualTo(ROWS);
      }
      assertThat(Workers.running()).isEqualTo(planners);
    }

    Workers.killAll();
    awaitNoChannelBeyond(channels);
    assertThat(ownFilesIn(temporary)).isEqualTo(temporaryFiles);
    assertThat(ownFilesIn(Path.of(""))).isEqualTo(workingFiles);
    allocator.close();
  }
}

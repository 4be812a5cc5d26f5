package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.OpenFiles;
import dev.nativesource.internal.check.host.SecretOptions;
import dev.nativesource.internal.task.Tasks;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.FileBuffers;
import java.io.IOException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Answers the calls that the library makes to the checker. Thread-safe. */
final class LoggingHost implements Backend.Host {
  private static final int DEBUG = 4;
  private static final int TRACE = 5;

  private final OpenFiles openFiles;
  private final SecretOptions secrets;
  private volatile @Nullable Queue<String> recording;

  LoggingHost(OpenFiles openFiles, SecretOptions secrets) {
    this.openFiles = openFiles;
    this.secrets = secrets;
  }

  /** Returns all that the library logs during some work, as it wrote it. */
  String logOf(Runnable work) {
    Queue<String> lines = new ConcurrentLinkedQueue<>();
    recording = lines;
    try {
      work.run();
    } finally {
      recording = null;
    }
    return String.join("\n", lines);
  }

  @Override
  public byte[] accessFiles(long context, byte[] request, FileBuffers buffers) throws IOException {
    return openFiles.answer(context, request, buffers);
  }

  /** The supervisor logs this stream, and quotes its end after a crash. */
  @Override
  public void log(int level, String message) {
    Queue<String> lines = recording;
    if (lines != null) {
      lines.add(message);
    }
    if (level != DEBUG && level != TRACE) {
      System.err.println(secrets.redact(message));
    }
  }

  @Override
  public boolean isInterrupted(long taskAttemptId) {
    return Tasks.isInterrupted(taskAttemptId);
  }
}

package dev.nativesource.worker.guest;

import dev.nativesource.spi.Backend;
import dev.nativesource.spi.FileBuffers;
import dev.nativesource.worker.link.Frame;
import dev.nativesource.worker.link.Link;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Passes a library's callbacks on to the host. Each waits for its answer, so that the last log line
 * before a crash is never lost. Thread-safe.
 */
final class RemoteHost implements Backend.Host {
  /** A library may ask about its task for every row, and each question wakes two other threads. */
  private static final long RECHECK_NANOS = Duration.ofMillis(100).toNanos();

  private final BlockingQueue<Question> questions = new LinkedBlockingQueue<>();
  private final Map<Long, Long> seenRunning = new ConcurrentHashMap<>();

  final RemoteFiles files = new RemoteFiles(() -> ask(Frame.of(Frame.Kind.MORE_FILES)));

  private record Question(Frame frame, CompletableFuture<Long> answer) {}

  /** Takes the questions of all threads to the host, for the rest of the process. */
  void serve(Link link) throws IOException, InterruptedException {
    while (true) {
      Question question = questions.take();
      question.answer().complete(link.ask(question.frame()).expect(Frame.Kind.DONE).number());
    }
  }

  @Override
  public void log(int level, String message) {
    ask(Frame.of(Frame.Kind.LOG, level, message));
  }

  @Override
  public boolean isInterrupted(long taskAttemptId) {
    long now = System.nanoTime();
    Long seen = seenRunning.get(taskAttemptId);
    if (seen != null && now - seen < RECHECK_NANOS) {
      return false;
    }
    boolean interrupted = ask(Frame.of(Frame.Kind.IS_INTERRUPTED, taskAttemptId)) != 0;
    if (!interrupted) {
      seenRunning.put(taskAttemptId, now);
    }
    return interrupted;
  }

  @Override
  public byte[] accessFiles(long context, byte[] request, FileBuffers buffers) throws IOException {
    return files.ask(context, request, buffers.contents());
  }

  /** Forgets the answers so far, because a task may have ended. */
  void forgetTasks() {
    seenRunning.clear();
  }

  private long ask(Frame frame) {
    var question = new Question(frame, new CompletableFuture<>());
    questions.add(question);
    return question.answer().join();
  }
}

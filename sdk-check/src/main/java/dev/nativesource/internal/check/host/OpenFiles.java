package dev.nativesource.internal.check.host;

import dev.nativesource.internal.messages.FileRequests;
import dev.nativesource.internal.protobuf.InvalidProtocolBufferException;
import dev.nativesource.internal.wire.FileMessages.FileReply;
import dev.nativesource.internal.wire.FileMessages.FileRequest;
import dev.nativesource.spi.FileBuffers;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * Follows a library's file requests, to learn what it does not close itself. A FileIO cannot tell,
 * since the host closes the rest with the handle. Thread-safe.
 */
public final class OpenFiles {
  /** A thread of the library, such as one of Arrow's, may let go of a file after its handle. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private record Key(long context, long file) {}

  private final Map<Key, String> locations = new HashMap<>();

  public byte[] answer(long context, byte[] bytes, FileBuffers buffers) throws IOException {
    byte[] answer = FileRequests.answer(context, bytes, buffers);
    FileReply reply = FileReply.parseFrom(answer);
    FileRequest request;
    try {
      request = FileRequest.parseFrom(bytes);
    } catch (InvalidProtocolBufferException refusedInTheAnswer) {
      return answer;
    }
    switch (request.getRequestCase()) {
      case OPEN -> opened(context, reply, request.getOpen().getFile().getLocation());
      case CREATE -> opened(context, reply, request.getCreate().getLocation());
      case FINISH -> closed(context, request.getFinish().getFile());
      case CLOSE -> closed(context, request.getClose().getFile());
      default -> {}
    }
    return answer;
  }

  private synchronized void opened(long context, FileReply reply, String location) {
    if (!reply.hasFailure()) {
      locations.put(new Key(context, reply.getFile()), location);
    }
  }

  private synchronized void closed(long context, long file) {
    locations.remove(new Key(context, file));
    notifyAll();
  }

  public synchronized void forget() {
    locations.clear();
  }

  /** Returns the location of a file that stays open, if one does. */
  public synchronized Optional<String> leftOpen() {
    long deadline = System.nanoTime() + GRACE.toNanos();
    try {
      while (!locations.isEmpty() && deadline - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return locations.values().stream().sorted().findFirst();
  }
}

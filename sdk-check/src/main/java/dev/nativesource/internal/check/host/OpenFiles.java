package dev.nativesource.internal.check.host;

import dev.nativesource.internal.messages.FileRequests;
import dev.nativesource.internal.protobuf.InvalidProtocolBufferException;
import dev.nativesource.internal.wire.FileMessages.FileReply;
import dev.nativesource.internal.wire.FileMessages.FileRequest;
import dev.nativesource.spi.FileBuffers;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Follows a library's file requests, to learn what it does not close itself. A FileIO cannot tell,
 * since the host closes the rest with the handle. Thread-safe.
 */
public final class OpenFiles {
  private record Key(long context, long file) {}

  private final Map<Key, String> locations = new ConcurrentHashMap<>();

  public byte[] answer(long context, byte[] bytes, FileBuffers buffers) throws IOException {
    byte[] answer = FileRequests.answer(context, bytes, buffers);
    FileReply reply = FileReply.parseFrom(answer);
    FileRequest request;
    try {
      request = FileRequest.parseFrom(bytes);
    } catch (InvalidProtocolBufferException refusedInTheAnswer) {
      return answer;
    }
    if (request.hasFinish()) {
      locations.remove(new Key(context, request.getFinish().getFile()));
    } else if (reply.hasFailure()) {
      return answer;
    } else if (request.hasClose()) {
      locations.remove(new Key(context, request.getClose().getFile()));
    } else if (request.hasOpen()) {
      locations.put(new Key(context, reply.getFile()), request.getOpen().getFile().getLocation());
    } else if (request.hasCreate()) {
      locations.put(new Key(context, reply.getFile()), request.getCreate().getLocation());
    }
    return answer;
  }

  /** Returns the locations of the files that are open, and forgets them. */
  public List<String> take() {
    List<String> open = locations.values().stream().sorted().toList();
    locations.clear();
    return open;
  }
}

package dev.nativesource.io;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import software.amazon.awssdk.core.async.AsyncResponseTransformer;
import software.amazon.awssdk.core.async.SdkPublisher;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** Reads each range with one request, which the store refuses if the object has another ETag. */
record S3Input(S3Key object, String eTag) implements InputFile {
  private static final int REQUESTS_AT_ONCE = 16;

  @Override
  public void read(List<Range> ranges) throws IOException {
    Queue<CompletableFuture<Void>> running = new ArrayDeque<>();
    try {
      for (Range range : ranges) {
        if (running.size() == REQUESTS_AT_ONCE) {
          object.await(running.remove());
        }
        running.add(object.client().getObject(request(range), new Body(range.target())));
      }
      while (!running.isEmpty()) {
        object.await(running.remove());
      }
    } finally {
      running.forEach(request -> request.cancel(true));
    }
  }

  private GetObjectRequest request(Range range) {
    return GetObjectRequest.builder()
        .bucket(object.bucket())
        .key(object.key())
        .ifMatch(eTag)
        .range("bytes=" + range.offset() + "-" + (range.offset() + range.length() - 1))
        .build();
  }

  @Override
  public void close() {}

  /** Passes a response on as it comes. If the client tries again, it skips what it has passed. */
  private static final class Body implements AsyncResponseTransformer<GetObjectResponse, Void> {
    private final WritableByteChannel target;
    private volatile CompletableFuture<Void> attempt = new CompletableFuture<>();
    private long passed;

    Body(WritableByteChannel target) {
      this.target = target;
    }

    @Override
    public CompletableFuture<Void> prepare() {
      attempt = new CompletableFuture<>();
      return attempt;
    }

    @Override
    public void onResponse(GetObjectResponse response) {}

    @Override
    public void onStream(SdkPublisher<ByteBuffer> pieces) {
      CompletableFuture<Void> current = attempt;
      long[] received = {0};
      var unused =
          pieces
              .subscribe(piece -> received[0] += pass(piece.slice(), received[0]))
              .handle(
                  (done, failure) ->
                      failure == null
                          ? current.complete(null)
                          : current.completeExceptionally(failure));
    }

    private synchronized int pass(ByteBuffer piece, long offset) {
      try {
        passed += target.write(piece.position((int) Math.min(passed - offset, piece.limit())));
        return piece.limit();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void exceptionOccurred(Throwable failure) {
      attempt.completeExceptionally(failure);
    }
  }
}

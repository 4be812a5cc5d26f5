package dev.nativesource.worker.guest;

import dev.nativesource.spi.Fault;
import dev.nativesource.worker.link.FileQuestion;
import dev.nativesource.worker.link.Frame;
import dev.nativesource.worker.link.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Passes a library's file requests on to the host. Each has a link to itself, so that a slow one
 * holds up no other. Thread-safe.
 */
final class RemoteFiles {
  private static final long IDLE_SECONDS = 10;

  private final Runnable askForLink;
  private final BlockingQueue<Pending> pending = new LinkedBlockingQueue<>();

  /** One permit for each link that no request has claimed. */
  private final Semaphore spare = new Semaphore(0);

  private record Pending(Frame frame, List<ByteBuffer> buffers, CompletableFuture<Frame> answer) {}

  RemoteFiles(Runnable askForLink) {
    this.askForLink = askForLink;
  }

  /** Returns the host's reply, or throws its {@link Fault}. */
  byte[] ask(long context, byte[] request, List<ByteBuffer> buffers) throws IOException {
    List<Integer> lengths = buffers.stream().map(ByteBuffer::remaining).toList();
    Frame frame = new FileQuestion(context, lengths, request).toFrame();
    var question = new Pending(frame, buffers, new CompletableFuture<>());
    if (!spare.tryAcquire()) {
      askForLink.run();
    }
    pending.add(question);
    return question.answer().join().expect(Frame.Kind.DONE).payload();
  }

  /** Takes requests to the host, until the link has been idle for a while. */
  void serve(Link link) throws IOException, InterruptedException {
    while (true) {
      Pending question = pending.poll(IDLE_SECONDS, TimeUnit.SECONDS);
      if (question != null) {
        Frame answer = exchange(link, question);
        spare.release();
        question.answer().complete(answer);
      } else if (spare.tryAcquire()) {
        link.send(Frame.of(Frame.Kind.DONE));
        return;
      }
    }
  }

  private static Frame exchange(Link link, Pending question) throws IOException {
    Frame answer = link.ask(question.frame());
    if (answer.kind() == Frame.Kind.FETCH) {
      for (ByteBuffer buffer : question.buffers()) {
        link.write(buffer);
      }
      return link.receive();
    }
    if (answer.kind() == Frame.Kind.FILL) {
      ByteBuffer counts = ByteBuffer.wrap(answer.payload());
      for (ByteBuffer buffer : question.buffers()) {
        link.fill(buffer.limit(counts.getInt()));
      }
      return link.receive();
    }
    return answer;
  }
}

package dev.nativesource.worker.host;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import dev.nativesource.worker.ipc.BatchReader;
import dev.nativesource.worker.ipc.BatchWriter;
import dev.nativesource.worker.ipc.Schemas;
import dev.nativesource.worker.link.Frame;
import dev.nativesource.worker.link.Incoming;
import dev.nativesource.worker.link.Link;
import dev.nativesource.worker.link.Outgoing;
import dev.nativesource.worker.link.Window;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A handle in a worker, with a line to itself. Nothing is read ahead, so the library gets the same
 * calls in the same order as it would in this process.
 */
final class RemoteHandle implements Backend.Handle {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteHandle.class);

  private final Worker worker;
  private final Line line;

  RemoteHandle(Worker worker, Line line) {
    this.worker = worker;
    this.line = line;
  }

  @Override
  public byte[] call(byte[] request) {
    return line.ask(new Frame(Frame.Kind.CALL, request));
  }

  @Override
  public byte[] callToTheEnd(byte[] request) {
    return line.ask(Line.Errand.SETTLE, new Frame(Frame.Kind.CALL, request));
  }

  @Override
  public BatchStream read(byte[] request, BufferAllocator allocator) {
    Window window = line.window();
    var question = new Frame(Frame.Kind.READ, request);
    List<Field> fields =
        line.exchange(link -> Schemas.decode(link.ask(question).expect(Frame.Kind.DONE).payload()));
    BatchReader reader = BatchReader.ofWorker(fields, allocator);
    return new BatchStream() {
      @Override
      public List<Field> fields() {
        return fields;
      }

      @Override
      public @Nullable Batch next() {
        return line.<@Nullable Batch>exchange(link -> Incoming.next(reader, link, window));
      }

      @Override
      public void close() {
        reader.close();
        free(Frame.Kind.RELEASE);
      }
    };
  }

  @Override
  public void write(byte[] request, BatchStream batches) {
    var schema = new Frame(Frame.Kind.SCHEMA, Schemas.encode(batches.fields()));
    var feed = new Feed(batches, line.window());
    try {
      line.exchange(
          link -> {
            link.send(schema);
            Frame answer = link.ask(new Frame(Frame.Kind.WRITE, request));
            while (answer.kind() == Frame.Kind.NEXT) {
              feed.answer(link);
              answer = link.receive();
            }
            return answer.expect(Frame.Kind.DONE);
          });
    } catch (Fault fault) {
      feed.rethrowFailure();
      throw fault;
    }
    feed.rethrowFailure();
  }

  @Override
  public void close() {
    try {
      free(Frame.Kind.CLOSE);
    } finally {
      worker.giveBack(line);
    }
  }

  /** A lost worker has freed everything, and the caller already has the outcome of its work. */
  private void free(Frame.Kind kind) {
    try {
      if (!worker.isLost()) {
        line.ask(Line.Errand.CLOSE, Frame.of(kind));
      }
    } catch (Fault fault) {
      LOG.warn("A library did not close a handle: {}", fault.reason());
    }
  }

  /** Answers a library that pulls its input. */
  private static final class Feed {
    private final BatchStream batches;
    private final BatchWriter writer;
    private final Window window;
    private @Nullable Throwable failure;

    Feed(BatchStream batches, Window window) {
      this.batches = batches;
      this.writer = new BatchWriter(batches.fields());
      this.window = window;
    }

    void answer(Link link) throws IOException {
      Batch batch;
      try {
        batch = batches.next();
      } catch (Throwable t) {
        failure = t;
        link.send(Frame.of(new Fault(ErrorCode.CANCELLED, "the input failed")));
        return;
      }
      Outgoing.send(batch, writer, link, window);
    }

    void rethrowFailure() {
      if (failure instanceof Error error) {
        throw error;
      }
      if (failure != null) {
        throw failure instanceof RuntimeException exception
            ? exception
            : new IllegalStateException(failure);
      }
    }
  }
}

package dev.nativesource.worker.guest;

import static java.util.Objects.requireNonNull;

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
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * Answers one link, which has one handle at a time. Only a {@link Fault} is an answer. After any
 * other exception nobody knows what the library has done, so that ends the worker.
 */
final class Session {
  private final Guest guest;
  private final Link link;
  private @Nullable Window window;
  private Backend.@Nullable Handle handle;
  private @Nullable BatchStream stream;
  private @Nullable BatchWriter writer;

  Session(Guest guest, Link link) {
    this.guest = guest;
    this.link = link;
  }

  void run() throws IOException, InterruptedException {
    try {
      while (true) {
        Frame question = link.receive();
        try {
          answer(question);
        } catch (Fault fault) {
          link.send(Frame.of(fault));
        }
      }
    } catch (EOFException noLongerNeeded) {
      if (window != null) {
        window.close();
      }
    }
  }

  private void answer(Frame question) throws IOException, InterruptedException {
    byte[] request = question.payload();
    byte[] reply = new byte[0];
    switch (question.kind()) {
      case LOAD ->
          reply = Frame.of(Frame.Kind.DONE, guest.load(Path.of(question.text()))).payload();
      case FILES -> {
        guest.host.files.serve(link);
        throw new EOFException("the link has been idle");
      }
      case CALLBACKS -> guest.host.serve(link);
      case WINDOW -> window = Window.map(Path.of(question.text()));
      case OPEN -> {
        Backend.Opened opened = guest.library().open(request);
        handle = opened.handle();
        reply = opened.reply();
      }
      case CALL -> reply = requireNonNull(handle).call(request);
      case READ -> {
        stream = requireNonNull(handle).read(request, guest.allocator);
        writer = new BatchWriter(stream.fields());
        reply = Schemas.encode(stream.fields());
      }
      case NEXT -> {
        Outgoing.send(
            requireNonNull(stream).next(), requireNonNull(writer), link, requireNonNull(window));
        return;
      }
      case SCHEMA -> {
        List<Field> fields = Schemas.decode(request);
        var input = new Input(fields, BatchReader.ofHost(fields, guest.allocator));
        requireNonNull(handle).write(link.receive().expect(Frame.Kind.WRITE).payload(), input);
      }
      case RELEASE -> {
        guest.host.forgetTasks();
        requireNonNull(writer).close();
        requireNonNull(stream).close();
        stream = null;
      }
      case CLOSE -> {
        guest.host.forgetTasks();
        requireNonNull(handle).close();
        handle = null;
      }
      default -> throw new ProtocolException(question.kind() + " is no question for a worker");
    }
    link.send(new Frame(Frame.Kind.DONE, reply));
  }

  /** Asks the host for a batch whenever the library pulls one. */
  private final class Input implements BatchStream {
    private final List<Field> fields;
    private final BatchReader reader;

    Input(List<Field> fields, BatchReader reader) {
      this.fields = fields;
      this.reader = reader;
    }

    @Override
    public List<Field> fields() {
      return fields;
    }

    @Override
    public @Nullable Batch next() {
      try {
        return Incoming.next(reader, link, requireNonNull(window));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() {}
  }
}

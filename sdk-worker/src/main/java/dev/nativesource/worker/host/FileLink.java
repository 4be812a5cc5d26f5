package dev.nativesource.worker.host;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.FileBuffers;
import dev.nativesource.worker.link.FileQuestion;
import dev.nativesource.worker.link.Frame;
import dev.nativesource.worker.link.Link;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;

/**
 * Answers a worker's file requests, one at a time. Their bytes wait in memory of the host, and go
 * between that and the library's buffers straight through the socket.
 */
final class FileLink implements FileBuffers, AutoCloseable {
  private final Link link;
  private final List<Integer> lengths;
  private List<ByteBuffer> filled = List.of();
  private long memory;

  private FileLink(Link link, List<Integer> lengths) {
    this.link = link;
    this.lengths = lengths;
  }

  /** Runs until the worker gives the link up. */
  static void serve(SocketChannel blocking, Backend.Host host) throws IOException {
    Link link = Link.toWorker(blocking, operation -> {});
    Frame frame = link.ask(Frame.of(Frame.Kind.FILES));
    while (frame.kind() != Frame.Kind.DONE) {
      FileQuestion question = FileQuestion.of(frame);
      Frame answer;
      try (var buffers = new FileLink(link, question.lengths())) {
        answer = buffers.answer(question, host);
      }
      frame = link.ask(answer);
    }
  }

  private Frame answer(FileQuestion question, Backend.Host host) throws IOException {
    byte[] reply;
    try {
      reply = host.accessFiles(question.context(), question.request(), this);
    } catch (OutOfMemoryError e) {
      return Frame.of(new Fault(ErrorCode.LIMIT_EXCEEDED, "the host is out of memory"));
    }
    if (!filled.isEmpty()) {
      ByteBuffer counts = ByteBuffer.allocate(Integer.BYTES * filled.size());
      filled.forEach(buffer -> counts.putInt(buffer.position()));
      link.send(new Frame(Frame.Kind.FILL, counts.array()));
      for (ByteBuffer buffer : filled) {
        link.write(buffer.flip());
      }
    }
    return new Frame(Frame.Kind.DONE, reply);
  }

  @Override
  public List<ByteBuffer> contents() throws IOException {
    List<ByteBuffer> buffers = allocate();
    link.send(Frame.of(Frame.Kind.FETCH));
    for (ByteBuffer buffer : buffers) {
      link.fill(buffer.duplicate());
    }
    return buffers;
  }

  @Override
  public List<ByteBuffer> toFill() {
    filled = allocate();
    return filled;
  }

  private List<ByteBuffer> allocate() {
    memory = MemoryUtil.allocateMemory(1 + lengths.stream().mapToLong(length -> length).sum());
    List<ByteBuffer> buffers = new ArrayList<>();
    long next = memory;
    for (int length : lengths) {
      buffers.add(MemoryUtil.directBuffer(next, length));
      next += length;
    }
    return buffers;
  }

  @Override
  public void close() {
    MemoryUtil.freeMemory(memory);
  }
}

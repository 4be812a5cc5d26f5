package dev.nativesource.internal.files;

import dev.nativesource.io.OutputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A file that a library is writing. After any failure it is aborted, and cannot be finished. */
final class Upload implements FileSession.OpenFile {
  private static final int PIECE_BYTES = 256 << 10;

  private final String location;
  private final OutputFile file;
  private final FileCalls calls;

  /** The FileIO gets a copy, since a call that stalls may outlast the library's buffer. */
  private byte[] piece = {};

  private @Nullable FileCall<?> last;
  private @Nullable FileFailure failure;
  private boolean ended;

  Upload(String location, OutputFile file, FileCalls calls) {
    this.location = location;
    this.file = file;
    this.calls = calls;
  }

  String location() {
    return location;
  }

  synchronized void write(List<ByteBuffer> buffers, BooleanSupplier unwanted) throws FileFailure {
    attempt(
        () -> {
          for (ByteBuffer buffer : buffers) {
            while (buffer.hasRemaining()) {
              ByteBuffer copy = nextPiece(buffer);
              FileCall<?> call = calls.startStep(() -> file.write(copy), unwanted);
              last = call;
              calls.await(call, unwanted);
            }
          }
        });
  }

  private ByteBuffer nextPiece(ByteBuffer buffer) {
    int count = Math.min(buffer.remaining(), PIECE_BYTES);
    if (piece.length < count) {
      piece = new byte[count];
    }
    buffer.get(piece, 0, count);
    return ByteBuffer.wrap(piece, 0, count);
  }

  /** It is never left behind, because it could publish the file after its failure was reported. */
  synchronized void finish(BooleanSupplier unwanted) throws FileFailure {
    attempt(
        () -> {
          FileCall<?> call = calls.startStep(file::finish, unwanted);
          last = call;
          if (!call.await(unwanted)) {
            call.interrupt();
          }
          call.result();
          ended = true;
        });
  }

  private void attempt(FileCalls.Step step) throws FileFailure {
    if (failure != null) {
      throw failure;
    }
    try {
      if (ended) {
        throw new FileFailure.Unwanted();
      }
      step.run();
    } catch (IOException | RuntimeException | Error e) {
      failure = new FileFailure("write", location, e);
      close();
      throw failure;
    }
  }

  @Override
  public synchronized void close() {
    if (ended) {
      return;
    }
    ended = true;
    FileCall<?> running = last;
    if (running == null || running.isDone()) {
      calls.cleanUpAndWait(location, file::abort);
    } else {
      calls.cleanUp(
          location,
          () -> {
            running.awaitEnd();
            file.abort();
          });
    }
  }
}

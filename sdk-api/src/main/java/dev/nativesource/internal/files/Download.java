package dev.nativesource.internal.files;

import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** A file that a library is reading. Thread-safe. */
final class Download implements FileSession.OpenFile {
  private final FileStatus status;
  private final InputFile file;
  private final FileCalls calls;
  private volatile boolean closed;

  Download(FileStatus status, InputFile file, FileCalls calls) {
    this.status = status;
    this.file = file;
    this.calls = calls;
  }

  /** Fills every buffer or fails. Either way, nothing touches the buffers once it is over. */
  void read(List<Long> offsets, List<ByteBuffer> buffers, BooleanSupplier cancelled)
      throws FileFailure {
    var progress = new AtomicLong(System.nanoTime());
    List<ReadTarget> targets = new ArrayList<>();
    List<InputFile.Range> ranges = new ArrayList<>();
    for (int i = 0; i < buffers.size(); i++) {
      long offset = offsets.get(i);
      int length = buffers.get(i).remaining();
      if (offset < 0 || offset > status.size() - length) {
        throw new IllegalArgumentException(
            "%s has %d bytes, so it has no %d at offset %d"
                .formatted(status.location(), status.size(), length, offset));
      }
      if (length > 0) {
        var target = new ReadTarget(offset, buffers.get(i), () -> progress.set(System.nanoTime()));
        targets.add(target);
        ranges.add(new InputFile.Range(offset, length, target));
      }
    }
    if (ranges.isEmpty()) {
      return;
    }
    BooleanSupplier unwanted = () -> closed || cancelled.getAsBoolean();
    try {
      calls.await(calls.startStep(() -> file.read(ranges), unwanted), unwanted, progress::get);
      for (ReadTarget target : targets) {
        target.checkFilled();
      }
    } catch (IOException | RuntimeException | Error e) {
      // A read that is cut off by a close fails in whatever way its FileIO has.
      throw new FileFailure("read", status.location(), closed ? new FileFailure.Unwanted() : e);
    } finally {
      targets.forEach(ReadTarget::close);
    }
  }

  /** Nobody waits for it, since a stream may not close until its stalled read has ended. */
  @Override
  public void close() {
    closed = true;
    calls.cleanUp(status.location(), file::close);
  }
}

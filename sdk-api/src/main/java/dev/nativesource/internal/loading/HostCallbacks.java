package dev.nativesource.internal.loading;

import dev.nativesource.internal.messages.FileRequests;
import dev.nativesource.internal.messages.HandleFiles;
import dev.nativesource.internal.task.Tasks;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.FileBuffers;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the calls that libraries make to their host. */
final class HostCallbacks implements Backend.Host {
  private static final Logger LOG = LoggerFactory.getLogger("dev.nativesource.library");

  @Override
  public void log(int level, String line) {
    String message = LibraryOutput.redact(line);
    switch (level) {
      case 1 -> LOG.error("{}", message);
      case 2 -> LOG.warn("{}", message);
      case 4 -> LOG.debug("{}", message);
      case 5 -> LOG.trace("{}", message);
      default -> LOG.info("{}", message);
    }
  }

  @Override
  public boolean isInterrupted(long taskAttemptId) {
    return Tasks.isInterrupted(taskAttemptId);
  }

  @Override
  public byte[] accessFiles(long context, byte[] request, FileBuffers buffers) throws IOException {
    return FileRequests.answer(context, request, buffers);
  }

  @Override
  public void noteLoss() {
    HandleFiles.closeLost();
  }
}

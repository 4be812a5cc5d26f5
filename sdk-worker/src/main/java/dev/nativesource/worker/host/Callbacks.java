package dev.nativesource.worker.host;

import dev.nativesource.spi.Backend;
import dev.nativesource.worker.link.Frame;
import dev.nativesource.worker.link.Link;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.channels.SocketChannel;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers what a library asks of its host. As in this process, no callback can fail. */
final class Callbacks {
  private static final Logger LOG = LoggerFactory.getLogger(Callbacks.class);

  private Callbacks() {}

  /** Runs until the link fails. */
  static void answer(SocketChannel blocking, Backend.Host host, Runnable openFileLink)
      throws IOException {
    Link link = Link.toWorker(blocking, operation -> {});
    Frame question = link.ask(Frame.of(Frame.Kind.CALLBACKS));
    while (true) {
      boolean yes = false;
      switch (question.kind()) {
        case LOG -> log(host, (int) question.number(), question.text());
        case IS_INTERRUPTED -> yes = isInterrupted(host, question.number());
        case MORE_FILES -> openFileLink.run();
        default -> throw new ProtocolException(question.kind() + " in place of a callback");
      }
      question = link.ask(Frame.of(Frame.Kind.DONE, yes ? 1 : 0));
    }
  }

  private static void log(Backend.Host host, int level, String message) {
    try {
      host.log(level, message);
    } catch (RuntimeException | Error ignored) {
      // The log that could report it is what failed.
    }
  }

  private static boolean isInterrupted(Backend.Host host, long taskAttemptId) {
    try {
      return host.isInterrupted(taskAttemptId);
    } catch (RuntimeException | Error e) {
      LOG.warn("Could not tell whether task {} is cancelled", taskAttemptId, e);
      return false;
    }
  }
}

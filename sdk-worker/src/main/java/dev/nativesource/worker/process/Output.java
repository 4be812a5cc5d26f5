package dev.nativesource.worker.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.internal.loading.LibraryOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs what a worker prints, and keeps the end of it in bounded memory. Thread-safe. */
final class Output {
  private static final Logger LOG = LoggerFactory.getLogger("dev.nativesource.worker");
  private static final int LINES = 20;
  private static final int LINE_BYTES = 1000;

  /** A process that the library started can keep the pipe open. */
  private static final long DRAIN_SECONDS = 2;

  /** The JVM catches a fault, prints a report in which each line starts with #, and exits. */
  private static final String REPORT = "# A fatal error has been detected";

  private static final Pattern REPORTED_SIGNAL = Pattern.compile("# +(SIG[A-Z]+) .*");
  private static final Pattern REPORTED_FRAME = Pattern.compile("# [CVJjv] +(.*)");

  private static final Map<Integer, String> SIGNALS =
      Map.of(
          1, "SIGHUP", 2, "SIGINT", 4, "SIGILL", 5, "SIGTRAP", 6, "SIGABRT", 8, "SIGFPE", 9,
          "SIGKILL", 11, "SIGSEGV", 14, "SIGALRM", 15, "SIGTERM");

  private static final int LAST_SIGNAL = 64;

  private final long pid;
  private final CompletableFuture<Boolean> drained = new CompletableFuture<>();
  private final Deque<String> lines = new ArrayDeque<>();
  private boolean inReport;
  private @Nullable String signal;
  private @Nullable String frame;

  Output(Process process) {
    pid = process.pid();
    Daemons.start("output-" + pid, () -> drain(process.getInputStream()));
  }

  private void drain(InputStream stream) {
    var line = new ByteArrayOutputStream();
    try (stream) {
      for (int next = stream.read(); next >= 0; next = stream.read()) {
        if (next != '\n') {
          line.write(next);
        }
        if (next == '\n' || line.size() == LINE_BYTES) {
          accept(line.toString(UTF_8));
          line.reset();
        }
      }
      accept(line.toString(UTF_8));
    } catch (IOException e) {
      LOG.debug("The output of worker {} is cut short", pid, e);
    } finally {
      drained.complete(true);
    }
  }

  private void accept(String printed) {
    if (!printed.isBlank()) {
      String line = LibraryOutput.redact(printed);
      keep(line);
      LOG.info("Worker {}: {}", pid, line);
    }
  }

  private synchronized void keep(String line) {
    if (!inReport && line.startsWith(REPORT)) {
      inReport = true;
      // The report opens with a lone #, which follows whatever was printed last.
      String last = Objects.requireNonNullElse(lines.pollLast(), "").replaceFirst("#$", "");
      if (!last.isEmpty()) {
        lines.addLast(last);
      }
    }
    if (inReport && line.startsWith("#")) {
      signal = firstGroup(REPORTED_SIGNAL, line, signal);
      frame = firstGroup(REPORTED_FRAME, line, frame);
      // A report without a signal, as for a lack of memory, has its cause in the text.
      if (signal != null || line.startsWith(REPORT) || line.equals("#")) {
        return;
      }
    }
    lines.addLast(line);
    if (lines.size() > LINES) {
      lines.removeFirst();
    }
  }

  private static @Nullable String firstGroup(
      Pattern pattern, String line, @Nullable String otherwise) {
    Matcher matcher = pattern.matcher(line);
    return matcher.matches() ? matcher.group(1).strip().replaceAll(" +", " ") : otherwise;
  }

  Exit toExit(int status) {
    drained.completeOnTimeout(false, DRAIN_SECONDS, TimeUnit.SECONDS).join();
    int number = status - Exit.SIGNALLED;
    synchronized (this) {
      String name =
          signal == null && number > 0 && number <= LAST_SIGNAL
              ? SIGNALS.getOrDefault(number, "signal " + number)
              : signal;
      return new Exit(status, name, frame, List.copyOf(lines));
    }
  }
}

package dev.nativesource.cli.terminal;

import java.io.PrintWriter;
import java.util.Locale;

/** A line on a terminal that counts rows, and is erased at the end. Thread-safe. */
public final class Progress implements AutoCloseable {
  private static final long NANOSECONDS_BETWEEN_UPDATES = 200_000_000;
  private static final String ERASE_LINE = "\r\033[K";

  private final PrintWriter terminal;
  private final boolean visible;
  private long rows;
  private long lastUpdate = System.nanoTime();

  public Progress(PrintWriter terminal, boolean visible) {
    this.terminal = terminal;
    this.visible = visible;
  }

  public static String rows(long count) {
    return String.format(Locale.ROOT, count == 1 ? "%,d row" : "%,d rows", count);
  }

  public synchronized void add(long more) {
    rows += more;
    if (visible && System.nanoTime() - lastUpdate > NANOSECONDS_BETWEEN_UPDATES) {
      lastUpdate = System.nanoTime();
      terminal.append(ERASE_LINE).append(rows(rows)).flush();
    }
  }

  @Override
  public synchronized void close() {
    if (visible) {
      terminal.append(ERASE_LINE).flush();
    }
  }
}

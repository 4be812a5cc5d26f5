package dev.nativesource.internal.check.host;

import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.stream.Offset;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Plans one range of a stream, as a query does after a restart. A stream takes no pushdown. */
public record StreamPlanner(
    Messages.DataSource source, SourceSchema schema, Offset start, Offset end) implements Planner {
  private static final int POLLS = 20;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** Takes all that a stream has now. If that is nothing, it waits a moment for rows. */
  public static StreamPlanner ofAvailable(
      Host host, Messages.DataSource source, SourceSchema schema) {
    host.trace().request("the initial and the latest offset");
    try (var reader = new StreamReader(host, source, schema)) {
      Offset start = reader.initial();
      Offset end = reader.latest();
      for (int i = 0; i < POLLS && end.equals(start); i++) {
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        end = reader.latest();
      }
      return new StreamPlanner(source, schema, start, end);
    }
  }

  public static String describe(Offset start, Offset end) {
    return "the offsets after " + start + " up to " + end;
  }

  @Override
  public String describe(Request request) {
    return describe(start, end);
  }

  /**
   * Opens a reader that has been asked for its latest offset, as every reader is before it plans.
   */
  public StreamReader open(Host host) {
    var reader = new StreamReader(host, source, schema);
    try {
      reader.latest();
      return reader;
    } catch (Fault fault) {
      reader.close();
      throw fault;
    }
  }

  @Override
  public Answer plan(Host host, Request request) {
    try (StreamReader reader = open(host)) {
      return new Answer(
          reader.plan(start, end), needed(Request.PLAIN, List.of()), List.of(), null, false);
    }
  }
}

package dev.nativesource.internal.check.host;

import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.messages.MessageStreamHandle;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.stream.Offset;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Plans one range of a stream, as a query does after a restart. A stream takes no pushdown. No
 * offset is ever committed, since a source may then discard its rows.
 */
public record StreamPlanner(SourceDefinition source, SourceSchema schema, Offset start, Offset end)
    implements Planner {
  private static final int POLLS = 20;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

  /** Takes all that a stream has now. If that is nothing, it waits a moment for rows. */
  public static StreamPlanner ofAvailable(
      HostExchange host, SourceDefinition source, SourceSchema schema) {
    host.trace().request("the initial and the latest offset");
    try (MessageStreamHandle reader = host.driver().openStream(source, schema)) {
      Offset start = reader.initialOffset();
      Offset end = reader.latestOffset();
      for (int i = 0; i < POLLS && end.equals(start); i++) {
        LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        end = reader.latestOffset();
      }
      return new StreamPlanner(source, schema, start, end);
    }
  }

  public static String describe(Offset start, Offset end) {
    return "the offsets after " + start + " up to " + end;
  }

  @Override
  public StreamPlanner withSchema(SourceSchema other) {
    return new StreamPlanner(source, other, start, end);
  }

  @Override
  public String describe(Request request) {
    return describe(start, end);
  }

  /**
   * Opens a reader that has been asked for its latest offset, as every reader is before it plans.
   */
  public MessageStreamHandle open(HostExchange host) {
    MessageStreamHandle reader = host.driver().openStream(source, schema);
    try {
      reader.latestOffset();
      return reader;
    } catch (Fault fault) {
      reader.close();
      throw fault;
    }
  }

  @Override
  public Answer plan(HostExchange host, Request request) {
    try (MessageStreamHandle reader = open(host)) {
      return new Answer(
          new Plan(schema, reader.plan(start, end)),
          Request.PLAIN.over(schema).selected().positions());
    }
  }
}

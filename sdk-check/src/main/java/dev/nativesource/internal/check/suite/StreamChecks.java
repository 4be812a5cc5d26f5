package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.StreamPlanner;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Digest;
import dev.nativesource.internal.driver.StreamHandle;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.stream.Offset;
import java.util.stream.LongStream;

/** The checks of the range that a stream has when the checker first asks. */
final class StreamChecks {
  private static final int STEPS = 8;

  private StreamChecks() {}

  /** Reads a range with a reader of its own. */
  static Digest digest(SourceUnderTest subject, StreamPlanner range, HostExchange host) {
    return subject.plan(range, host).digest(host, subject.bounds().budget(range.schema(), 1));
  }

  private static Digest digest(
      SourceUnderTest subject, StreamPlanner range, StreamHandle reader, Offset start, Offset end) {
    subject.trace().request(StreamPlanner.describe(start, end));
    var plan = new Plan(range.schema(), reader.plan(start, end));
    return plan.digest(subject.host(), subject.bounds().budget(plan.schema(), 1));
  }

  private static StreamPlanner nonEmptyRange(SourceUnderTest subject) {
    StreamPlanner range = subject.stream();
    if (range.start().equals(range.end())) {
      throw new SkipException("the stream has nothing after its initial offset");
    }
    return range;
  }

  static Handoff replay(SourceUnderTest subject) {
    StreamPlanner range = nonEmptyRange(subject);
    Offset start = range.start();
    Offset end = range.end();
    Digest first;
    try (StreamHandle reader = range.open(subject.host())) {
      first = digest(subject, range, reader, start, end);
      first.confirm(digest(subject, range, reader, start, end), "when the range was planned again");
      Digest.EMPTY.confirm(
          digest(subject, range, reader, end, end), "in a range that excludes its own start");
      Offset later = reader.latestOffset();
      if (!later.equals(end)) {
        Digest parts = first.plus(digest(subject, range, reader, end, later));
        digest(subject, range, reader, start, later)
            .confirm(parts, "when the range was cut at " + end);
      }
    }
    first.confirm(digest(subject, range, subject.host()), "when another reader planned the range");
    return new ReplayHandoff(range.schema(), start, end, first);
  }

  private record ReplayHandoff(SourceSchema schema, Offset start, Offset end, Digest first)
      implements Handoff {
    @Override
    public String resume(SourceUnderTest fresh) {
      var range = new StreamPlanner(fresh.declared().source(), schema, start, end);
      if (!first.confirm(
          digest(fresh, range, fresh.host()), "when a fresh process planned the range")) {
        throw SkipException.tooLarge();
      }
      if (first.rows() == 0) {
        throw SkipException.noRows();
      }
      return (first.whole() ? "" : "the first ")
          + Counts.of(first.rows(), "row")
          + ", in three readers and two processes";
    }
  }

  static String admissionControl(SourceUnderTest subject) {
    subject.declared().require(Extension.EXTENSION_ADMISSION_CONTROL);
    StreamPlanner range = nonEmptyRange(subject);
    Digest whole = digest(subject, range, subject.host());
    int cuts = 0;
    try (StreamHandle reader = range.open(subject.host())) {
      if (!reader.hasAdmissionControl()) {
        throw Fault.violation(
            "its data source lists admission control, but its stream reader does not");
      }
      for (long maxRows :
          LongStream.of(1, 2, 7, Math.max(1, whole.rows() / 2), Long.MAX_VALUE)
              .distinct()
              .toArray()) {
        cuts += walk(subject, reader, range, whole, maxRows);
      }
    }
    if (cuts == 0) {
      throw new SkipException("it never cut its range, which may have no offset inside it");
    }
    return Counts.of(cuts, "cut");
  }

  /** Takes the first micro-batches of one size, and returns how many ended inside the range. */
  private static int walk(
      SourceUnderTest subject,
      StreamHandle reader,
      StreamPlanner range,
      Digest whole,
      long maxRows) {
    Offset end = range.end();
    Offset at = range.start();
    Digest pieces = Digest.EMPTY;
    int cuts = 0;
    for (int step = 0;
        step < STEPS && !at.equals(end) && (step == 0 || subject.hasTime());
        step++) {
      String request =
          "at most " + Counts.of(maxRows, "row") + " of " + StreamPlanner.describe(at, end);
      subject.trace().request(request);
      Offset next = reader.limit(at, end, maxRows);
      if (next.equals(at)) {
        throw Fault.violation("it answered with the start, so the stream would never advance");
      }
      Digest piece = digest(subject, range, reader, at, next);
      pieces = pieces.plus(piece);
      subject.trace().request(request);
      // Only the first offset after the start may bring more, and a limit of one row gives that
      // too.
      if (piece.rows() > maxRows && !reader.limit(at, end, 1).equals(next)) {
        throw Fault.violation("it answered with " + next + ", which brings " + piece);
      }
      if (whole.whole() && pieces.rows() > whole.rows()) {
        throw Fault.violation(
            "the range has " + whole + ", but its micro-batches up to " + next + " have " + pieces);
      }
      at = next;
      cuts += at.equals(end) ? 0 : 1;
    }
    String how = "in micro-batches of at most " + Counts.of(maxRows, "row");
    digest(subject, range, reader, range.start(), at).confirm(pieces, how);
    if (whole.whole() && !at.equals(end)) {
      Digest rest = digest(subject, range, reader, at, end);
      subject.trace().request(range.describe(Request.PLAIN) + ", cut at " + at);
      whole.confirm(pieces.plus(rest), how);
    }
    return cuts;
  }
}

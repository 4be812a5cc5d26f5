package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.BatchPlanner;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.PartitionCursor;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Digest;
import dev.nativesource.internal.check.rows.Rows;
import dev.nativesource.internal.driver.Handle;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Phaser;
import java.util.function.Supplier;

/**
 * Ends the lives of handles, streams and batches in the less usual ways that the contract allows.
 */
final class HandleChecks {
  private static final int KEPT_BATCHES = 4;
  private static final int ROWS_PER_BATCH = 10_000;
  private static final int THREADS = 8;

  private HandleChecks() {}

  static String handles(SourceUnderTest subject) {
    HostExchange host = subject.host();
    SourceDefinition source = subject.declared().source();
    subject.trace().request("open two sources, and close the first one first, on another thread");
    try (Handle first = host.driver().openSource(source);
        SourceHandle second = host.driver().openSource(source)) {
      Threads.run(first::close);
      if (subject.declared().plansReads() && subject.target().schema() == null) {
        second.inferSchema();
      }
    }
    Plan plan;
    try {
      plan =
          subject.declared().readsBatches()
              ? planAfterClosing(subject)
              : subject.plan(subject.planner(), host);
    } catch (SkipException nothingToRead) {
      return "sources";
    }
    if (!plan.partitions().isEmpty()) {
      abandonReaders(subject, plan);
      keepBatches(subject, plan);
    }
    subject.trace().request("release a stream, its schema and its batches");
    Optional<String> type = host.library().unmarkedRelease();
    if (type.isPresent()) {
      throw Fault.violation(
          "the release callback of an " + type.get() + " did not set `release` to NULL");
    }
    return "sources, readers, streams and batches";
  }

  /** The threads all live at once, so that one of them takes over the loader's stack and its id. */
  static String threads(SourceUnderTest subject) {
    HostExchange host = subject.host();
    SourceDefinition source = subject.declared().source();
    subject
        .trace()
        .request("open the source on new threads, after the one that loaded the library has ended");
    subject.trace().run("end the loading thread", subject.loader()::end);
    var started = new Phaser(THREADS);
    Supplier<Boolean> open =
        () -> {
          started.arriveAndAwaitAdvance();
          host.driver().openSource(source).close();
          return true;
        };
    Threads.callAll(Collections.nCopies(THREADS, open));
    return THREADS + " at once, after the loading thread's end";
  }

  private static Plan planAfterClosing(SourceUnderTest subject) {
    HostExchange host = subject.host();
    BatchPlanner planner = subject.batch();
    subject
        .trace()
        .request("plan on another thread, after the source and an unused reader are closed");
    try (Handle source = host.driver().openSource(planner.source());
        Handle unused = planner.open(host);
        ScanHandle reader = planner.open(host)) {
      List.of(source, unused).forEach(Handle::close);
      return Threads.call(() -> planner.negotiate(reader, Request.PLAIN).plan());
    }
  }

  private static void abandonReaders(SourceUnderTest subject, Plan plan) {
    subject.trace().request("close a partition reader without a Read");
    plan.open(subject.host(), 0).close();
    subject.trace().request("release a stream before its first batch, on another thread");
    try (PartitionCursor cursor = plan.open(subject.host(), 0)) {
      cursor.start();
      Threads.run(cursor::close);
    }
  }

  private static void keepBatches(SourceUnderTest subject, Plan plan) {
    subject
        .trace()
        .request("fetch each batch on another thread, and keep it until its reader is closed");
    List<Rows> kept = new ArrayList<>();
    List<Digest> onArrival = new ArrayList<>();
    PartitionCursor cursor = plan.open(subject.host(), 0);
    try (cursor) {
      while (kept.size() < KEPT_BATCHES) {
        Optional<Rows> rows = Threads.call(() -> Optional.ofNullable(cursor.next(ROWS_PER_BATCH)));
        if (rows.isEmpty()) {
          break;
        }
        kept.add(rows.get());
        onArrival.add(Digest.of(rows.get()));
      }
    }
    // If the library has freed this memory, reading it may be the crash.
    List<Digest> later =
        subject
            .trace()
            .call(
                "read a batch after its reader's close",
                () -> kept.stream().map(Digest::of).toList());
    if (!later.equals(onArrival)) {
      throw Fault.violation("the values of a batch changed before the host had released it");
    }
    Threads.run(() -> kept.forEach(cursor::release));
  }
}

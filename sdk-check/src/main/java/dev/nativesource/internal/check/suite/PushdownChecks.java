package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.BatchPlanner;
import dev.nativesource.internal.check.host.Host;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.request.Requests;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.messages.MessageScanHandle;
import dev.nativesource.internal.wire.Extensions.Extension;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The checks of what a batch reader does with a request. */
final class PushdownChecks {
  private PushdownChecks() {}

  static String projections(Subject subject) {
    return compare(subject, subject.host(), subject.batch(), Requests::projections);
  }

  static String limits(Subject subject) {
    return compare(subject, subject.host(), subject.batch(), Requests::limits);
  }

  /** Every fifth filter comes with a projection, since pruning moves the columns that it reads. */
  static String predicates(Subject subject) {
    return compare(
        subject,
        subject.host().without(Extension.EXTENSION_EXACT_FILTERS),
        subject.batch(),
        requests -> {
          List<Request> mixtures = requests.mixtures();
          return IntStream.range(0, mixtures.size())
              .mapToObj(i -> i % 5 == 4 ? mixtures.get(i).limit(null) : requests.filters().get(i))
              .toList();
        });
  }

  static String exactFilters(Subject subject) {
    requireOfReader(subject, Extension.EXTENSION_EXACT_FILTERS);
    return compare(subject, subject.host(), subject.batch(), Requests::mixtures);
  }

  /** Estimates may be anything, so only their effect on the rows is judged. */
  static String statistics(Subject subject) {
    requireOfReader(subject, Extension.EXTENSION_STATISTICS);
    BatchPlanner plain = subject.batch();
    var asking = new BatchPlanner(plain.source(), plain.schema(), ScanHandle::statistics);
    return compare(subject, subject.host(), asking, Requests::assortment);
  }

  /** An extension is in force only on a handle that lists it. */
  private static void requireOfReader(Subject subject, Extension extension) {
    subject.declared().require(extension);
    BatchPlanner planner = subject.batch();
    subject.trace().request("open a batch reader");
    try (MessageScanHandle reader = planner.open(subject.host())) {
      if (!reader.channel().has(extension)) {
        throw Skip.unlisted("batch reader", extension);
      }
    }
  }

  private static String compare(
      Subject subject, Host host, BatchPlanner planner, Function<Requests, List<Request>> choose) {
    Reference reference = subject.reference();
    List<Request> scans = choose.apply(reference.requests());
    if (scans.isEmpty()) {
      throw new Skip("it has no column that a predicate can name");
    }
    return reference.compare(host, planner, scans);
  }
}

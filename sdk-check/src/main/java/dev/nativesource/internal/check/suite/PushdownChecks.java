package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.BatchPlanner;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.request.RequestGenerator;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.messages.MessageScanHandle;
import dev.nativesource.internal.wire.Extensions.Extension;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The checks of what a batch reader does with a request. */
final class PushdownChecks {
  private PushdownChecks() {}

  static String projections(SourceUnderTest subject) {
    return compare(subject, subject.host(), subject.batch(), RequestGenerator::projections);
  }

  static String limits(SourceUnderTest subject) {
    return compare(subject, subject.host(), subject.batch(), RequestGenerator::limits);
  }

  /** Every fifth filter comes with a projection, since pruning moves the columns that it reads. */
  static String predicates(SourceUnderTest subject) {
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

  static String exactFilters(SourceUnderTest subject) {
    requireOfReader(subject, Extension.EXTENSION_EXACT_FILTERS);
    return compare(subject, subject.host(), subject.batch(), RequestGenerator::mixtures);
  }

  /** Estimates may be anything, so only their effect on the rows is judged. */
  static String statistics(SourceUnderTest subject) {
    requireOfReader(subject, Extension.EXTENSION_STATISTICS);
    BatchPlanner plain = subject.batch();
    var asking = new BatchPlanner(plain.source(), plain.schema(), ScanHandle::statistics);
    return compare(subject, subject.host(), asking, RequestGenerator::assortment);
  }

  /** An extension is in force only on a handle that lists it. */
  private static void requireOfReader(SourceUnderTest subject, Extension extension) {
    subject.declared().require(extension);
    BatchPlanner planner = subject.batch();
    subject.trace().request("open a batch reader");
    try (MessageScanHandle reader = planner.open(subject.host())) {
      if (!reader.channel().has(extension)) {
        throw SkipException.unlisted("batch reader", extension);
      }
    }
  }

  private static String compare(
      SourceUnderTest subject,
      HostExchange host,
      BatchPlanner planner,
      Function<RequestGenerator, List<Request>> choose) {
    ReferenceScan reference = subject.reference();
    List<Request> scans = choose.apply(reference.requests());
    if (scans.isEmpty()) {
      throw new SkipException("it has no column that a predicate can name");
    }
    return reference.compare(host, planner, scans);
  }
}

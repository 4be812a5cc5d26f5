package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.BatchPlanner;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.request.RequestGenerator;
import dev.nativesource.internal.driver.ScanHandle;
import dev.nativesource.internal.messages.MessageScanHandle;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The checks of what a batch reader does with a request. */
final class PushdownChecks {
  private static final int ORDERS_IN_LAYOUT = 12;
  private static final String NAMED_COLUMN = "column that a predicate can name";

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

  static String nestedFields(SourceUnderTest subject) {
    requireOfReader(subject, Extension.EXTENSION_NESTED_FIELDS);
    ReferenceScan reference = subject.reference();
    return reference.compare(
        subject.host(),
        require(reference.clauses().prunings(), "struct with a field to leave out"));
  }

  static String aggregates(SourceUnderTest subject) {
    requireOfReader(subject, Extension.EXTENSION_AGGREGATES);
    ReferenceScan reference = subject.reference();
    return reference.compare(
        subject.host(), subject.batch(), reference.clauses().aggregates(), AggregateComparison::of);
  }

  static String topN(SourceUnderTest subject) {
    requireOfReader(subject, Extension.EXTENSION_TOP_N);
    ReferenceScan reference = subject.reference();
    return reference.compare(
        subject.host(), require(reference.clauses().orders(), "column to sort by"));
  }

  static String runtimeFilters(SourceUnderTest subject) {
    Declarations declared = subject.declared();
    declared.require(Extension.EXTENSION_RUNTIME_FILTERS);
    List<String> covered = new ArrayList<>();
    if (declared.readsBatches()) {
      covered.add(compareHints(subject, subject.reference(), runtimeFilterColumns(subject)));
    }
    if (declared.readsFiles() && !LocalPaths.dataFiles(declared.source().options(), 1).isEmpty()) {
      subject.restartClock();
      var file = new ReferenceScan(subject, FileChecks.files(subject).get(0));
      covered.add("in a file, " + compareHints(subject, file, List.of()));
    }
    if (covered.isEmpty()) {
      throw SkipException.noRows();
    }
    return String.join("; ", covered);
  }

  private static List<ColumnReference> runtimeFilterColumns(SourceUnderTest subject) {
    BatchPlanner planner = subject.batch();
    subject.trace().request("list the columns for runtime filters");
    try (ScanHandle reader = planner.open(subject.host())) {
      List<ColumnReference> columns = reader.runtimeFilterColumns();
      for (ColumnReference column : columns) {
        if (!planner.schema().names().contains(column.path().get(0))) {
          throw Fault.violation("it lists the unknown column " + column);
        }
      }
      return columns;
    }
  }

  private static String compareHints(
      SourceUnderTest subject, ReferenceScan reference, List<ColumnReference> wanted) {
    return reference.compare(
        subject.host(), require(reference.clauses().hints(wanted), NAMED_COLUMN));
  }

  /** Sizes and hosts may be anything. Keys and an order must hold whatever else was pushed. */
  static String layout(SourceUnderTest subject) {
    requireOfReader(subject, Extension.EXTENSION_PARTITION_ATTRIBUTES);
    ReferenceScan reference = subject.reference();
    List<Request> scans = new ArrayList<>(reference.requests().assortment());
    if (subject.declared().has(Extension.EXTENSION_TOP_N)) {
      reference.clauses().orders().stream().limit(ORDERS_IN_LAYOUT).forEach(scans::add);
    }
    return reference.compare(
        subject.host(),
        subject.batch(),
        scans,
        (sample, request, answer, budget) -> new LayoutComparison(sample.schema(), answer, budget));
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
    List<Request> scans = require(choose.apply(reference.requests()), NAMED_COLUMN);
    return reference.compare(host, planner, scans, Comparison::new);
  }

  private static List<Request> require(List<Request> scans, String needed) {
    if (scans.isEmpty()) {
      throw new SkipException("it has no " + needed);
    }
    return scans;
  }
}

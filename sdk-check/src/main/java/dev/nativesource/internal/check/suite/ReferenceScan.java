package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.request.ClauseGenerator;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.request.RequestGenerator;
import dev.nativesource.internal.check.request.Shrinker;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The sample of a plain scan, and the comparison of other scans with it. */
final class ReferenceScan {
  private static final int SHRINK_ATTEMPTS = 100;

  private final SourceUnderTest subject;
  private final Planner planner;
  private final Sample sample;
  private final RequestGenerator requests;

  ReferenceScan(SourceUnderTest subject, Planner planner) {
    this(subject, planner, takeSample(subject, planner));
  }

  /** The sample must have the planner's columns. */
  ReferenceScan(SourceUnderTest subject, Planner planner, Sample sample) {
    this.subject = subject;
    this.planner = planner;
    this.sample = sample;
    requests = new RequestGenerator(sample);
  }

  private static Sample takeSample(SourceUnderTest subject, Planner planner) {
    List<Sample.Part> parts = new ArrayList<>();
    boolean whole =
        subject
            .plan(planner, subject.host())
            .read(
                subject.host(),
                subject.bounds().budget(planner.schema(), 1),
                (cursor, rows) -> parts.add(Sample.Part.copyOf(rows, subject.allocator())));
    return new Sample(planner.schema(), parts, whole);
  }

  Planner planner() {
    return planner;
  }

  Sample sample() {
    return sample;
  }

  RequestGenerator requests() {
    return requests;
  }

  ClauseGenerator clauses() {
    return new ClauseGenerator(sample, requests);
  }

  String compare(HostExchange host, List<Request> scans) {
    return compare(host, planner, scans, Comparison::new);
  }

  /**
   * Tries scans for as long as the check has time, and returns what they have covered.
   *
   * @throws Fault for the smallest scan that fails, which the trace then names
   */
  String compare(HostExchange host, Planner through, List<Request> scans, Verdict.Judge judge) {
    if (sample.count() == 0) {
      throw SkipException.noRows();
    }
    int tried = 0;
    int decided = 0;
    int pushed = 0;
    for (Request scan : subject.only().map(List::of).orElse(scans)) {
      if (tried > 0 && !subject.isWithin(subject.bounds().timeForScans(sample.count()))) {
        break;
      }
      tried++;
      try {
        Verdict verdict = run(host, through, scan, judge);
        decided += verdict.isDecided() ? 1 : 0;
        pushed += verdict.hasClaim() ? 1 : 0;
      } catch (Fault fault) {
        throw shrink(host, through, new Failure(scan, fault), judge);
      }
    }
    if (decided == 0) {
      throw SkipException.tooLarge();
    }
    return (tried < scans.size() ? Counts.of(tried) + " of " : "")
        + Counts.of(scans.size(), "scan")
        + (pushed > 0 ? ", " + Counts.of(pushed) + " with a claim" : "")
        + (sample.whole() ? "" : ", against the first " + Counts.of(sample.count(), "row"))
        + (decided < tried ? "; " + Counts.of(tried - decided) + " too long to finish" : "");
  }

  private record Failure(Request scan, Fault fault) {}

  private Fault shrink(HostExchange host, Planner through, Failure first, Verdict.Judge judge) {
    Failure smallest =
        Shrinker.shrink(
            first.scan(),
            first,
            SHRINK_ATTEMPTS,
            scan -> {
              try {
                run(host, through, scan, judge);
                return Optional.empty();
              } catch (Fault fault) {
                return Optional.of(new Failure(scan, fault));
              }
            });
    subject.trace().request(through.describe(smallest.scan()));
    return smallest.fault();
  }

  private Verdict run(HostExchange host, Planner through, Request scan, Verdict.Judge judge) {
    subject.trace().request(through.describe(scan), scan);
    Planner.Answer answer = through.plan(host, scan);
    Verdict verdict =
        judge.of(sample, scan, answer, subject.bounds().budget(sample.schema(), Verdict.SAMPLES));
    verdict.read(host);
    return verdict;
  }
}

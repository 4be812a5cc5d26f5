package dev.nativesource.internal.check.suite;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.check.host.Budget;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.PartitionCursor;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.request.Clause;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.ExpectedRows;
import dev.nativesource.internal.check.rows.Rows;
import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.internal.filter.RowFilter;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Holds the library's own rows for one scan against the sample, and against its claims. */
final class Comparison implements Verdict {

  private final Sample sample;
  private final Request request;
  private final Planner.Answer answer;
  private final Budget budget;
  private final ExpectedRows expected;

  /** The predicates whose columns come. The others show in which rows do. */
  private final RowFilter filter;

  private final Map<Predicate, RowFilter> claims = new LinkedHashMap<>();

  /** Null unless the library has taken a top-N. */
  private final @Nullable Ranking ranking;

  private long seen;
  private long matched;

  Comparison(Sample sample, Request request, Planner.Answer answer, Budget budget) {
    this.sample = sample;
    this.request = request;
    this.answer = answer;
    this.budget = budget;
    SourceSchema sent = answer.plan().schema();
    List<Predicate> conditions = request.conditions(sample.schema());
    expected = sample.matching(conditions, answer.columns(), sent);
    ranking =
        answer.clauseTaken() && request.clause() instanceof Clause.Order order
            ? new Ranking(sample, conditions, order.keys(), requireNonNull(request.limit()), sent)
            : null;
    List<Predicate> visible = conditions.stream().filter(it -> canRead(it, sent)).toList();
    filter = RowFilter.compile(visible, sent);
    for (Predicate predicate : visible) {
      if (answer.complete().contains(predicate)) {
        claims.put(predicate, RowFilter.compile(List.of(predicate), sent));
      }
    }
  }

  private static boolean canRead(Predicate predicate, SourceSchema sent) {
    try {
      predicate.bind(sent);
      return true;
    } catch (IllegalArgumentException pruned) {
      return false;
    }
  }

  /** Throws for a wrong row, a lost row or a claim that is not kept. */
  @Override
  public void read(HostExchange host) {
    boolean ended = answer.plan().read(host, budget, this::accept);
    if (!ended || isDecided()) {
      return;
    }
    if (ranking != null) {
      throw Fault.violation(ranking.shortfall().orElseThrow());
    }
    throw Fault.violation(
        answer.limit() == null
            ? "it lost %s, such as %s"
                .formatted(
                    Counts.of(expected.missing(), "row"),
                    expected.describeMissing(request.filterColumns()))
            : "expected at least %s under the limit but found %d"
                .formatted(Counts.of(leastRows(), "row"), matched));
  }

  /** Returns whether the rows that had to come have come. */
  @Override
  public boolean isDecided() {
    if (ranking != null) {
      return ranking.shortfall().isEmpty();
    }
    return answer.limit() == null ? expected.allArrived() : matched >= leastRows();
  }

  @Override
  public boolean hasClaim() {
    if (request.clause() != null) {
      return answer.clauseTaken();
    }
    return !answer.complete().isEmpty()
        || answer.limitApplied()
        || !answer.plan().schema().equals(sample.schema());
  }

  private long leastRows() {
    return Math.min(requireNonNull(answer.limit()), expected.total());
  }

  private void accept(PartitionCursor cursor, Rows rows) {
    claims.forEach((predicate, claim) -> requireComplete(predicate, claim, rows));
    // Hosts cut the total themselves, since partitions cannot know of each other.
    if (answer.limitApplied() && cursor.rowsSent() > requireNonNull(answer.limit())) {
      throw Fault.violation(
          "it claims to apply the limit, but partition %d sent at least %s"
              .formatted(cursor.partition(), Counts.of(cursor.rowsSent(), "row")));
    }
    int[] matches = filter.select(rows.count(), rows.columns());
    long[] hashes = matches.length == 0 ? new long[0] : rows.hashes();
    for (int row : matches) {
      if (!expected.crossOff(hashes[row]) && sample.whole()) {
        throw Fault.violation(
            "it sent more rows than a plain scan has for this request"
                + (rows.columns().isEmpty()
                    ? ""
                    : ", such as " + rows.describe(row, request.filterColumns())));
      }
    }
    if (ranking != null) {
      ranking.accept(rows, matches);
    }
    matched += matches.length;
    seen += rows.count();
    if (!sample.whole() && seen >= sample.count() && isDecided()) {
      budget.stop();
    }
  }

  private static void requireComplete(Predicate predicate, RowFilter claim, Rows rows) {
    int[] matches = claim.select(rows.count(), rows.columns());
    int row = 0;
    while (row < matches.length && matches[row] == row) {
      row++;
    }
    if (row < rows.count()) {
      throw Fault.violation(
          "it claims to apply %s completely, but sent %s"
              .formatted(predicate, rows.describe(row, predicate.columns())));
    }
  }
}

package dev.nativesource.internal.check.host;

import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.driver.ClaimedLayout;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One way to get a source's rows. */
public interface Planner {
  /** Returns all the columns that can be read. */
  SourceSchema schema();

  /** Returns a planner that asks for these columns instead, as for a user's schema. */
  Planner withSchema(SourceSchema other);

  /** Pushes as much of a request as the contract allows, and closes what it opened. */
  Answer plan(HostExchange host, Request request);

  default String describe(Request request) {
    return request.toString();
  }

  /**
   * What a library has promised.
   *
   * @param columns the positions in the planner's schema of the columns that it will send
   * @param complete the predicates that it claims to apply completely
   * @param limit the limit that it was told, if any
   * @param clauseTaken whether it has accepted aggregates, a top-N or pruned fields
   */
  record Answer(
      Plan plan,
      List<Integer> columns,
      List<Predicate> complete,
      @Nullable Integer limit,
      boolean limitApplied,
      boolean clauseTaken,
      ClaimedLayout layout) {
    /** Promises only the columns. */
    Answer(Plan plan, List<Integer> columns) {
      this(plan, columns, List.of(), null, false, false, ClaimedLayout.NONE);
    }
  }
}

package dev.nativesource.internal.check.host;

import com.google.protobuf.ByteString;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.protocol.SchemaCodec;
import dev.nativesource.internal.read.ReadPlan;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.internal.wire.Messages.PredicateUse;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Plans with a batch reader.
 *
 * @param beforePlanning gets the reader after the pushdown
 */
public record BatchPlanner(
    Messages.DataSource source, SourceSchema schema, Consumer<Handle> beforePlanning)
    implements Planner {
  public BatchPlanner(Messages.DataSource source, SourceSchema schema) {
    this(source, schema, reader -> {});
  }

  public Handle open(Host host) {
    var reader =
        Messages.BatchReader.newBuilder()
            .setDataSource(source)
            .setSchema(SchemaCodec.encode(schema));
    return host.open(OpenRequest.newBuilder().setBatchReader(reader));
  }

  @Override
  public Answer plan(Host host, Request request) {
    try (Handle reader = open(host)) {
      return negotiate(reader, request);
    }
  }

  public Answer negotiate(Handle reader, Request request) {
    List<Predicate> complete = pushPredicates(reader, request.predicates());
    List<Predicate> remaining = new ArrayList<>(request.predicates());
    if (reader.has(Extension.EXTENSION_EXACT_FILTERS)) {
      complete.forEach(remaining::remove);
    }
    Integer limit = remaining.isEmpty() ? request.limit() : null;
    boolean applied = limit != null && pushLimit(reader, limit);
    List<Integer> columns = needed(request, remaining);
    if (request.columns() != null && !prune(reader, columns)) {
      columns = needed(Request.PLAIN, List.of());
    }
    beforePlanning.accept(reader);
    List<ByteString> partitions =
        reader
            .call(
                CallRequest.newBuilder()
                    .setPlanPartitions(Messages.PlanPartitions.getDefaultInstance()))
            .getPlanPartitions()
            .getPartitionsList();
    var plan = new Plan(ReadPlan.project(schema, columns), reader.serialize(), partitions);
    return new Answer(plan, columns, complete, limit, applied);
  }

  /** Returns those that the library calls complete. */
  private static List<Predicate> pushPredicates(Handle reader, List<Predicate> predicates) {
    if (predicates.isEmpty()) {
      return List.of();
    }
    var push =
        Messages.PushPredicates.newBuilder()
            .addAllPredicatesJson(predicates.stream().map(PredicateJson::encode).toList());
    List<PredicateUse> uses =
        reader
            .call(CallRequest.newBuilder().setPushPredicates(push))
            .getPushPredicates()
            .getUsesList();
    if (uses.size() > predicates.size()) {
      throw Fault.violation(
          "it gave "
              + Counts.of(uses.size(), "answer")
              + " to "
              + Counts.of(predicates.size(), "predicate"));
    }
    return IntStream.range(0, uses.size())
        .filter(i -> uses.get(i) == PredicateUse.PREDICATE_USE_COMPLETE)
        .mapToObj(predicates::get)
        .toList();
  }

  private static boolean pushLimit(Handle reader, int limit) {
    var push = Messages.PushLimit.newBuilder().setLimit(limit);
    return reader.call(CallRequest.newBuilder().setPushLimit(push)).getPushLimit().getApplied();
  }

  private boolean prune(Handle reader, List<Integer> columns) {
    var prune =
        Messages.PruneColumns.newBuilder().addAllColumns(ReadPlan.project(schema, columns).names());
    return reader
        .call(CallRequest.newBuilder().setPruneColumns(prune))
        .getPruneColumns()
        .getPruned();
  }
}

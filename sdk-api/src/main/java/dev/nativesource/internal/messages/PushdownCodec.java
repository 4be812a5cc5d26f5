package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.ClaimedLayout;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protobuf.UnsafeByteOperations;
import dev.nativesource.internal.wire.Pushdowns;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.scan.SortKey;
import dev.nativesource.scan.Statistics;
import dev.nativesource.spi.Fault;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.WeakHashMap;

/** Converts to and from the messages of nativesource_pushdown.proto. */
final class PushdownCodec {
  /** Every partition of a scan gets the same keys, which may be millions. */
  private static final Map<RuntimeFilter.Keyed, Pushdowns.KeySet> KEY_SETS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private PushdownCodec() {}

  static Pushdowns.PushAggregates encode(
      List<ColumnReference> groupBy, List<Aggregate> aggregates) {
    var request = Pushdowns.PushAggregates.newBuilder();
    groupBy.forEach(column -> request.addGroupBy(encode(column)));
    for (Aggregate aggregate : aggregates) {
      var message =
          Pushdowns.Aggregate.newBuilder()
              .setFunction(
                  Pushdowns.AggregateFunction.valueOf("AGGREGATE_FUNCTION_" + aggregate.kind()));
      aggregate.column().ifPresent(column -> message.setColumn(encode(column)));
      request.addAggregates(message);
    }
    return request.build();
  }

  static Pushdowns.PushTopN encode(List<SortKey> order, int limit) {
    var request = Pushdowns.PushTopN.newBuilder().setLimit(limit);
    for (SortKey key : order) {
      request.addOrder(
          Pushdowns.SortKey.newBuilder()
              .setColumn(encode(key.column()))
              .setDescending(key.descending())
              .setNullsFirst(key.nullsFirst()));
    }
    return request.build();
  }

  static Pushdowns.RuntimeFilters encode(List<RuntimeFilter> filters) {
    var message = Pushdowns.RuntimeFilters.newBuilder();
    for (RuntimeFilter filter : filters) {
      if (filter instanceof RuntimeFilter.Matching matching) {
        message.addPredicatesJson(PredicateJson.encode(matching.predicate()));
      } else {
        message.addKeySets(
            KEY_SETS.computeIfAbsent((RuntimeFilter.Keyed) filter, PushdownCodec::keySet));
      }
    }
    return message.build();
  }

  private static Pushdowns.KeySet keySet(RuntimeFilter.Keyed keys) {
    var message = Pushdowns.KeySet.newBuilder().setColumn(encode(keys.column()));
    if (keys instanceof RuntimeFilter.IntegerKeys integers) {
      ByteBuffer bytes = ByteBuffer.allocate(Math.multiplyExact(Long.BYTES, keys.size()));
      bytes.order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().put(integers.values());
      message.setIntegers(UnsafeByteOperations.unsafeWrap(bytes));
    } else {
      ((RuntimeFilter.BinaryKeys) keys)
          .values()
          .forEach(value -> message.addBinaries(ByteString.copyFrom(value)));
    }
    return message.build();
  }

  private static Pushdowns.ColumnPath encode(ColumnReference column) {
    return Pushdowns.ColumnPath.newBuilder().addAllNames(column.path()).build();
  }

  static ColumnReference decode(Pushdowns.ColumnPath path) {
    if (path.getNamesCount() == 0) {
      throw Fault.violation("expected the path of a column but found no names");
    }
    return new ColumnReference(path.getNamesList());
  }

  static ClaimedLayout decode(Pushdowns.ScanLayout layout) {
    return new ClaimedLayout(
        layout.getKeyColumnsList(),
        layout.getOrderList().stream()
            .map(it -> new SortKey(decode(it.getColumn()), it.getDescending(), it.getNullsFirst()))
            .toList(),
        layout.getPartitionsList().stream().map(PushdownCodec::decode).toList());
  }

  private static PartitionAttributes decode(Pushdowns.PartitionAttributes message) {
    try {
      return new PartitionAttributes(
          new Statistics(
              known(message.hasRows(), message.getRows()),
              known(message.hasBytes(), message.getBytes())),
          message.getHostsList(),
          message.getKeyValuesJsonList().stream()
              .map(
                  json ->
                      json.isEmpty() ? Predicates.literal(null) : PredicateJson.decodeLiteral(json))
              .toList());
    } catch (IllegalArgumentException e) {
      throw Fault.violation("a partition's key value cannot be decoded. " + e.getMessage());
    }
  }

  static OptionalLong known(boolean set, long estimate) {
    return set && estimate >= 0 ? OptionalLong.of(estimate) : OptionalLong.empty();
  }
}

package dev.nativesource.internal.scan;

import dev.nativesource.internal.binding.ByteStrings;
import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.internal.driver.ClaimedLayout;
import dev.nativesource.internal.filter.LiteralArrays;
import dev.nativesource.internal.filter.RowFilter;
import dev.nativesource.internal.read.RuntimeFilters;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.scan.ScanLayout;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/**
 * A library's layout, once it has been checked.
 *
 * @param keys the key columns, with the types of their literals
 * @param skippable whether a partition that fails a runtime filter may be left out
 */
record DefaultScanLayout(
    SourceSchema keys, List<SortKey> order, List<PartitionAttributes> partitions, boolean skippable)
    implements ScanLayout {
  /**
   * Checks a claim, and keeps what it says of columns that the library compares as the host does.
   */
  static DefaultScanLayout of(ClaimedLayout claim, int count, Table table, boolean skippable) {
    List<PartitionAttributes> partitions =
        claim.partitions().isEmpty() && claim.keyColumns().isEmpty()
            ? Collections.nCopies(count, PartitionAttributes.UNKNOWN)
            : claim.partitions();
    if (partitions.size() != count) {
      throw Fault.violation(
          "expected the attributes of %d partitions but found %d"
              .formatted(count, partitions.size()));
    }
    List<ColumnReference> keys = claim.keyColumns().stream().map(Predicates::column).toList();
    if (Set.copyOf(keys).size() < keys.size()) {
      throw Fault.violation("expected distinct key columns but found " + keys);
    }
    List<Column> columns = new ArrayList<>();
    for (ColumnReference key : table.comparable(keys, "a key column")) {
      Column column = table.supported().columns().get(table.position(key.path().get(0)));
      columns.add(
          new Column(column.name(), ComparedTypes.ofLiterals(column.type()), column.nullable()));
    }
    List<ColumnReference> sorted =
        table.comparable(claim.order().stream().map(SortKey::column).toList(), "a sort key");
    List<SortKey> order =
        claim.order().stream().takeWhile(key -> sorted.contains(key.column())).toList();
    if (columns.size() < keys.size()) {
      return new DefaultScanLayout(SourceSchema.of(), order, partitions, skippable)
          .withoutKeys(order);
    }
    return new DefaultScanLayout(
        new SourceSchema(columns),
        order,
        IntStream.range(0, count)
            .mapToObj(i -> checkKeyValues(partitions.get(i), i, columns))
            .toList(),
        skippable);
  }

  private static PartitionAttributes checkKeyValues(
      PartitionAttributes partition, int index, List<Column> keys) {
    if (partition.keyValues().size() != keys.size()) {
      throw Fault.violation(
          "expected %d key values for partition %d but found %d"
              .formatted(keys.size(), index, partition.keyValues().size()));
    }
    List<Literal> values = new ArrayList<>();
    for (Literal value : partition.keyValues()) {
      Column key = keys.get(values.size());
      boolean isNull = value.value() == null;
      if (isNull
          ? !key.nullable()
          : !value.type().equals(key.type()) || value.extraNanoseconds() != 0) {
        throw Fault.violation(
            "expected a key value for %s in partition %d but found %s of type %s"
                .formatted(Names.printable(key.toString()), index, value, value.type()));
      }
      values.add(isNull ? Literal.of(key.type(), null) : value);
    }
    return new PartitionAttributes(partition.statistics(), partition.hosts(), values);
  }

  /** Keeps the sizes and the hosts, with this order. */
  DefaultScanLayout withoutKeys(List<SortKey> order) {
    return new DefaultScanLayout(
        SourceSchema.of(),
        order,
        partitions.stream()
            .map(it -> new PartitionAttributes(it.statistics(), it.hosts(), List.of()))
            .toList(),
        skippable);
  }

  @Override
  public List<String> keyColumns() {
    return keys.names();
  }

  @Override
  public BitSet mayMatch(List<RuntimeFilter> filters) {
    var matching = new BitSet();
    if (!skippable || keys.columns().isEmpty() || partitions.isEmpty()) {
      matching.set(0, partitions.size());
      return matching;
    }
    var usable = new RuntimeFilters(filters, keys);
    try (var allocator = new RootAllocator();
        var memory = new BatchMemory(allocator)) {
      List<ArrayData> columns =
          IntStream.range(0, keys.columns().size())
              .mapToObj(i -> LiteralArrays.of(keys.columns().get(i).type(), values(i), memory))
              .toList();
      IntStream.of(RowFilter.compile(usable.predicates(), keys).select(partitions.size(), columns))
          .forEach(matching::set);
    }
    for (RuntimeFilter.Keyed set : usable.keySets()) {
      List<Literal> values = values(keys.names().indexOf(set.column().path().get(0)));
      for (int index = 0; index < values.size(); index++) {
        if (!contains(set, values.get(index).value())) {
          matching.clear(index);
        }
      }
    }
    return matching;
  }

  private List<Literal> values(int key) {
    return partitions.stream().map(partition -> partition.keyValues().get(key)).toList();
  }

  private static boolean contains(RuntimeFilter.Keyed set, @Nullable Object value) {
    if (value == null) {
      return false;
    }
    if (set instanceof RuntimeFilter.IntegerKeys integers) {
      Number whole = value instanceof BigDecimal it ? it.unscaledValue() : (Number) value;
      return integers.contains(whole.longValue());
    }
    return ((RuntimeFilter.BinaryKeys) set).contains(ByteStrings.of(value));
  }
}

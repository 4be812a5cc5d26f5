package dev.nativesource.internal.check.host;

import dev.nativesource.internal.check.rows.Digest;
import dev.nativesource.internal.check.rows.Rows;
import dev.nativesource.internal.driver.PartitionPlan;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.schema.SourceSchema;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * What any process needs to read some partitions. An immutable value.
 *
 * @param schema the columns that the library has promised
 * @param filters what each partition reader gets when it opens
 */
public record Plan(
    SourceSchema schema, ByteString state, List<ByteString> partitions, List<RuntimeFilter> filters)
    implements Serializable {
  public Plan {
    partitions = List.copyOf(partitions);
  }

  public Plan(SourceSchema schema, PartitionPlan planned) {
    this(schema, planned.state(), planned.partitions(), List.of());
  }

  public Plan withPartitions(List<ByteString> others) {
    return new Plan(schema, state, others, filters);
  }

  Plan withFilters(List<RuntimeFilter> others) {
    return new Plan(schema, state, partitions, others);
  }

  /** Opens a partition reader, which the caller closes. */
  public PartitionCursor open(HostExchange host, int partition) {
    return new PartitionCursor(host, this, partition);
  }

  /**
   * Reads the partitions in order.
   *
   * @param reader gets each batch, which is valid only during that call, with its cursor
   * @return whether every row was read
   */
  public boolean read(HostExchange host, Budget budget, BiConsumer<PartitionCursor, Rows> reader) {
    for (int partition = 0; partition < partitions.size(); partition++) {
      if (!budget.takePartition()) {
        return false;
      }
      try (PartitionCursor cursor = open(host, partition)) {
        if (!cursor.read(budget, rows -> reader.accept(cursor, rows))) {
          return false;
        }
      }
    }
    return true;
  }

  public Digest digest(HostExchange host, Budget budget) {
    Digest[] digest = {Digest.EMPTY};
    boolean whole =
        read(host, budget, (cursor, rows) -> digest[0] = digest[0].plus(Digest.of(rows)));
    return whole ? digest[0] : digest[0].plus(Digest.UNFINISHED);
  }
}

package dev.nativesource.internal.driver;

import dev.nativesource.scan.PartitionAttributes;
import dev.nativesource.scan.SortKey;
import java.util.List;

/**
 * What a library says of its partitions, before the runtime has checked it against the schema.
 *
 * @param partitions perhaps none. A key value that is null may have any type
 */
public record ClaimedLayout(
    List<String> keyColumns, List<SortKey> order, List<PartitionAttributes> partitions) {
  public static final ClaimedLayout NONE = new ClaimedLayout(List.of(), List.of(), List.of());
}

package dev.nativesource.scan;

import dev.nativesource.predicate.Literal;
import java.util.List;

/**
 * What a source says of one partition. An immutable value.
 *
 * @param statistics estimates of its size
 * @param hosts the machines on which it is cheapest to read
 * @param keyValues what all of its rows have in each of the {@link ScanLayout#keyColumns}
 */
public record PartitionAttributes(
    Statistics statistics, List<String> hosts, List<Literal> keyValues) {
  public static final PartitionAttributes UNKNOWN =
      new PartitionAttributes(Statistics.UNKNOWN, List.of(), List.of());

  public PartitionAttributes {
    hosts = List.copyOf(hosts);
    keyValues = List.copyOf(keyValues);
  }
}

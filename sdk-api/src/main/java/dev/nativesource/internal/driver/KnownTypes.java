package dev.nativesource.internal.driver;

import static java.util.stream.Collectors.toSet;

import dev.nativesource.Capability;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * The types that a source knows. A driver is given only those, and the runtime converts batches
 * between them and the caller's.
 */
public enum KnownTypes {
  BASIC,
  ARROW;

  public static KnownTypes of(Set<Capability> capabilities) {
    return capabilities.contains(Capability.ARROW_TYPES) ? ARROW : BASIC;
  }

  /** Returns the caller's columns as the source is told of them. */
  public SourceSchema forSource(SourceSchema schema) {
    return this == ARROW ? schema : schema.basic();
  }

  public boolean supports(Column column) {
    return (this == ARROW ? column : column.basic()).isSupported();
  }

  /** Checks the {@link SchemaLimits} and the types of a schema whose every column is needed. */
  public SourceSchema checkSupported(SourceSchema schema) {
    for (Column column : SchemaLimits.check(schema).columns()) {
      if (!supports(column)) {
        throw new Fault(
            ErrorCode.UNSUPPORTED_TYPE,
            "column " + column.name() + " has an unsupported type" + explain(column));
      }
    }
    return schema;
  }

  /** Returns what follows the words "an unsupported type" for a column that has one. */
  public static String explain(Column column) {
    return column.isSupported()
        ? ": " + column.type() + " needs a source that declares ARROW_TYPES"
        : "";
  }

  /**
   * Returns those of some columns that the source compares as the caller does.
   *
   * @throws IllegalArgumentException if one is unknown
   */
  public List<ColumnReference> comparable(List<ColumnReference> columns, SourceSchema schema) {
    if (columns.isEmpty()) {
      return columns;
    }
    var resolver = new ColumnResolver(schema);
    List<Predicate> comparisons =
        columns.stream()
            .filter(column -> Domain.of(resolver.resolve(column.path()).type()) != null)
            .map(column -> column.equalTo(column))
            .toList();
    return pushable(comparisons, schema).stream()
        .map(comparison -> (ColumnReference) comparison.children().get(0))
        .toList();
  }

  /** Returns the bound predicates that the source may be offered. */
  public List<Predicate> pushable(List<Predicate> bound, SourceSchema schema) {
    if (this == ARROW || bound.isEmpty()) {
      return PredicateJson.pushable(bound, schema);
    }
    // Their literals have the caller's type, which is not the one that the source sees.
    Set<String> converted =
        schema.columns().stream()
            .filter(column -> !column.type().equals(column.type().basic()))
            .map(Column::name)
            .collect(toSet());
    return PredicateJson.pushable(
        bound.stream().filter(it -> Collections.disjoint(converted, it.columns())).toList(),
        schema);
  }
}

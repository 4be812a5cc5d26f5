package dev.nativesource.internal.read;

import dev.nativesource.internal.binding.ColumnResolver;
import dev.nativesource.internal.binding.ComparedTypes;
import dev.nativesource.internal.binding.Domain;
import dev.nativesource.internal.driver.KnownTypes;
import dev.nativesource.internal.filter.LargePredicates;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Those parts of some runtime filters that make sense for some columns. The others are dropped. */
public final class RuntimeFilters {
  private static final int MAX_KEY_DIGITS = 18;

  private final SourceSchema schema;
  private final List<Predicate> predicates = new ArrayList<>();
  private final List<RuntimeFilter.Keyed> keySets = new ArrayList<>();

  public RuntimeFilters(List<RuntimeFilter> filters, SourceSchema schema) {
    this.schema = schema;
    var columns = new ColumnResolver(schema);
    for (RuntimeFilter filter : filters) {
      if (filter instanceof RuntimeFilter.Matching matching) {
        for (Predicate part : matching.predicate().conjuncts()) {
          attempt(() -> part.bind(schema)).ifPresent(it -> predicates.addAll(it.conjuncts()));
        }
      } else {
        var keys = (RuntimeFilter.Keyed) filter;
        attempt(() -> columns.resolve(keys.column().path()))
            .filter(column -> fits(keys, ComparedTypes.stored(column.type())))
            .ifPresent(column -> keySets.add(keys));
      }
    }
  }

  private static <T> Optional<T> attempt(Supplier<T> binding) {
    try {
      return Optional.of(binding.get());
    } catch (IllegalArgumentException otherColumns) {
      return Optional.empty();
    }
  }

  private static boolean fits(RuntimeFilter.Keyed keys, ColumnType type) {
    Domain domain = Domain.of(type);
    if (keys instanceof RuntimeFilter.BinaryKeys) {
      return domain != null && domain.isBytes();
    }
    return switch (type.kind()) {
      case BYTE, SHORT, INTEGER, LONG -> true;
      case DECIMAL -> ((ColumnType.Decimal) type).precision() <= MAX_KEY_DIGITS;
      default -> domain == Domain.LOCAL_TIME || domain == Domain.INSTANT;
    };
  }

  /** Returns bound predicates. */
  public List<Predicate> predicates() {
    return predicates;
  }

  public List<RuntimeFilter.Keyed> keySets() {
    return keySets;
  }

  /** Returns the filters that a library can evaluate, with summaries for huge predicates. */
  List<RuntimeFilter> offered(KnownTypes types) {
    List<ColumnReference> comparable =
        types.comparable(keySets.stream().map(RuntimeFilter.Keyed::column).toList(), schema);
    return Stream.concat(
            LargePredicates.summarize(types.pushable(predicates, schema)).stream()
                .map(RuntimeFilter::of),
            keySets.stream().filter(keys -> comparable.contains(keys.column())))
        .toList();
  }
}

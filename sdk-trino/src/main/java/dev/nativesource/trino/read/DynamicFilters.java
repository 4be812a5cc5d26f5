package dev.nativesource.trino.read;

import static io.trino.spi.type.DateType.DATE;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.trino.catalog.NativeColumnHandle;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarbinaryType;
import io.trino.spi.type.VarcharType;
import java.util.ArrayList;
import java.util.List;

/** Turns what the small side of a join allows into hints. The join still checks every row. */
final class DynamicFilters {
  private DynamicFilters() {}

  /** Takes a filter that allows some row. */
  static List<RuntimeFilter> toHints(TupleDomain<ColumnHandle> filter) {
    List<RuntimeFilter> hints = new ArrayList<>();
    filter
        .getDomains()
        .orElseThrow()
        .forEach(
            (column, domain) -> {
              if (Domains.canPush(domain)) {
                hints.add(toHint(((NativeColumnHandle) column).reference(), domain));
              }
            });
    return hints;
  }

  private static RuntimeFilter toHint(ColumnReference column, Domain domain) {
    if (!domain.isNullAllowed() && domain.getValues().isDiscreteSet()) {
      Type type = domain.getType();
      List<Object> keys = domain.getValues().getDiscreteSet();
      if (hasIntegerKeys(type)) {
        return RuntimeFilter.keys(column, keys.stream().mapToLong(Long.class::cast).toArray());
      }
      if (type instanceof VarcharType || type instanceof VarbinaryType) {
        return RuntimeFilter.keys(
            column, keys.stream().map(it -> ((Slice) it).getBytes()).toList());
      }
    }
    return RuntimeFilter.of(Domains.toPredicate(column, domain));
  }

  private static boolean hasIntegerKeys(Type type) {
    return switch (type) {
      case TinyintType _, SmallintType _, IntegerType _, BigintType _ -> true;
      case DecimalType decimal -> decimal.isShort();
      default -> type.equals(DATE);
    };
  }
}

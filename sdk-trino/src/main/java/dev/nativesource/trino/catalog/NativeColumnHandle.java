package dev.nativesource.trino.catalog;

import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.scan.Aggregate;
import io.trino.spi.connector.ColumnHandle;
import io.trino.spi.type.Type;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A column, a field of its structs, or an aggregate of either.
 *
 * @param path the names that the source gives them. It is empty only to count rows.
 * @param type what Trino gets, which may be {@code bigint} for a narrower integer
 */
public record NativeColumnHandle(List<String> path, Type type, Optional<Aggregate.Kind> function)
    implements ColumnHandle {

  public NativeColumnHandle {
    path = List.copyOf(path);
  }

  public static NativeColumnHandle of(List<String> path, Type type) {
    return new NativeColumnHandle(path, type, Optional.empty());
  }

  public ColumnReference reference() {
    return new ColumnReference(path);
  }

  @Override
  public String toString() {
    String column = path.isEmpty() ? "*" : String.join(".", path);
    return function
        .map(kind -> kind.name().toLowerCase(Locale.ROOT) + "(" + column + ")")
        .orElse(column);
  }
}

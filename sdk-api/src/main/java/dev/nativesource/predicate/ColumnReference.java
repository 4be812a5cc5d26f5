package dev.nativesource.predicate;

import dev.nativesource.internal.binding.Names;
import java.util.List;

/**
 * A column, or a field inside it. An immutable value.
 *
 * @param path one exact name for each level of structs. A dot in a name is only a dot.
 */
public record ColumnReference(List<String> path) implements Expression {
  public ColumnReference {
    path = List.copyOf(path);
    if (path.isEmpty()) {
      throw new IllegalArgumentException("A column reference needs a name");
    }
  }

  @Override
  public String toString() {
    return Names.quote(path);
  }
}

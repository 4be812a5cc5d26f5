package dev.nativesource;

import dev.nativesource.error.RequestException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The tables of a source. Thread-safe. It owns nothing, works until its source is closed, and asks
 * the library each time.
 *
 * <p>A namespace has one exact name for each level, and the root has none. A table is the same
 * source with more options.
 */
public interface Catalog {
  /** Returns every namespace that can hold tables. Their parents need not be among them. */
  List<List<String>> namespaces();

  /** Returns the names of the tables directly in a namespace. An unknown namespace has none. */
  List<String> tables(List<String> namespace);

  /**
   * Returns all options that open a table, with keys in lower case, or nothing if there is no such
   * table. Leave out the {@linkplain NativeSource#secretOptions secret ones} before you store or
   * show them.
   */
  Optional<Map<String, String>> findTable(List<String> namespace, String name);

  /**
   * Opens a table. The caller closes it, and it outlives the catalog's source.
   *
   * @throws RequestException if there is no such table
   */
  NativeSource open(List<String> namespace, String name);
}

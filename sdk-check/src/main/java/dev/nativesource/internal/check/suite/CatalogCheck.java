package dev.nativesource.internal.check.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.Capability;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.spi.Fault;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Lists a catalog, and opens its first tables. */
final class CatalogCheck {
  private static final int NAMESPACES = 64;
  private static final int TABLES = 32;

  /**
   * A library that matches patterns, or pastes a name into a query, finds a table by some of these.
   */
  private static final List<String> UNLIKELY_NAMES =
      List.of("nativesource_no_such_name", "%", "*", "it's \"quoted\"");

  private final SourceUnderTest subject;
  private final SourceDefinition definition;
  private final SourceHandle catalog;

  /** A table that has been found, and has opened. */
  record Table(ColumnReference name, SourceDefinition source) {}

  private CatalogCheck(SourceUnderTest subject, SourceDefinition definition, SourceHandle catalog) {
    this.subject = subject;
    this.definition = definition;
    this.catalog = catalog;
  }

  static String run(SourceUnderTest subject) {
    SourceDefinition definition = subject.declared().catalog();
    if (definition == null) {
      throw SkipException.undeclared("a catalog");
    }
    subject.trace().request("open the source");
    try (SourceHandle catalog = subject.host().driver().openSource(definition)) {
      return new CatalogCheck(subject, definition, catalog).checkAll();
    }
  }

  /** Returns nothing if there is none, or if the catalog has a fault that {@link #run} reports. */
  static Optional<Table> firstTable(SourceUnderTest subject, SourceDefinition definition) {
    try (SourceHandle catalog = subject.host().driver().openSource(definition)) {
      var check = new CatalogCheck(subject, definition, catalog);
      for (List<String> namespace : check.namespaces()) {
        List<String> names = check.tables(namespace);
        if (!names.isEmpty()) {
          return Optional.of(check.open(namespace, names.get(0)));
        }
      }
      return Optional.empty();
    } catch (Fault fault) {
      return Optional.empty();
    }
  }

  private String checkAll() {
    List<List<String>> namespaces = namespaces();
    List<List<String>> unknown =
        UNLIKELY_NAMES.stream().map(List::of).filter(it -> !namespaces.contains(it)).toList();
    for (List<String> namespace : unknown) {
      if (!tables(namespace).isEmpty()) {
        throw Fault.violation("it lists tables in a namespace that it does not list");
      }
    }
    int listed = 0;
    int opened = 0;
    for (List<String> namespace : namespaces.stream().limit(NAMESPACES).toList()) {
      List<String> names = tables(namespace);
      listed += names.size();
      for (String name : names) {
        if (opened < TABLES && (opened == 0 || subject.hasTime())) {
          open(namespace, name);
          opened++;
        }
      }
      UNLIKELY_NAMES.stream()
          .filter(it -> !names.contains(it))
          .forEach(it -> requireUnknown(namespace, it));
      if (!names.isEmpty()) {
        unknown.forEach(it -> requireUnknown(it, names.get(0)));
      }
      if (!subject.hasTime()) {
        break;
      }
    }
    if (listed == 0) {
      throw new SkipException("it lists no tables");
    }
    return (opened < listed ? opened + " of " : "") + Counts.of(listed, "table");
  }

  private List<List<String>> namespaces() {
    subject.trace().request("list the namespaces");
    return catalog.namespaces();
  }

  private List<String> tables(List<String> namespace) {
    subject
        .trace()
        .request(
            "list the tables in "
                + (namespace.isEmpty() ? "the root" : new ColumnReference(namespace)));
    return catalog.tables(namespace);
  }

  private Optional<Map<String, String>> find(List<String> namespace, String name) {
    subject.trace().request("find the table " + qualified(namespace, name));
    return catalog.findTable(namespace, name);
  }

  private void requireUnknown(List<String> namespace, String name) {
    if (find(namespace, name).isPresent()) {
      throw Fault.violation("it finds a table that it does not list");
    }
  }

  private Table open(List<String> namespace, String name) {
    Map<String, String> found =
        find(namespace, name)
            .orElseThrow(() -> Fault.violation("it does not find a table that it lists"));
    Map<String, String> options = new HashMap<>(definition.options());
    found.forEach(
        (key, value) -> {
          if (!key.equals(key.toLowerCase(Locale.ROOT))) {
            throw Fault.violation("expected an option's key in lower case but found " + key);
          }
          if (!subject.secrets().names().contains(key)) {
            subject.secrets().requireAbsent("a table's option " + key, value.getBytes(UTF_8));
          }
          options.put(key, value);
        });
    var table =
        new Table(qualified(namespace, name), new SourceDefinition(definition.name(), options));
    subject.trace().request("open the table " + table.name());
    try (SourceHandle source = subject.host().driver().openSource(table.source())) {
      if (Collections.disjoint(
          source.capabilities(), Set.of(Capability.BATCH_READ, Capability.MICRO_BATCH_READ))) {
        throw Fault.violation("the table declares no reads");
      }
      if (source.inferSchema().isEmpty()) {
        throw Fault.violation("the table infers no schema");
      }
    }
    return table;
  }

  /** The levels of a table's name are quoted as those of a column's are. */
  private static ColumnReference qualified(List<String> namespace, String name) {
    return new ColumnReference(Stream.concat(namespace.stream(), Stream.of(name)).toList());
  }
}

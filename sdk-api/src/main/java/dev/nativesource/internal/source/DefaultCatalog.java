package dev.nativesource.internal.source;

import dev.nativesource.Catalog;
import dev.nativesource.NativeSource;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.binding.Names;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.spi.Fault;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes the catalog calls on a data source handle. */
final class DefaultCatalog implements Catalog {
  private final Connection<SourceHandle> connection;
  private final SourceDefinition definition;

  DefaultCatalog(Connection<SourceHandle> connection, SourceDefinition definition) {
    this.connection = connection;
    this.definition = definition;
  }

  @Override
  public List<List<String>> namespaces() {
    return connection.call("list namespaces", SourceHandle::namespaces).stream()
        .distinct()
        .toList();
  }

  @Override
  public List<String> tables(List<String> namespace) {
    return connection.call("list tables", source -> source.tables(namespace)).stream()
        .distinct()
        .toList();
  }

  @Override
  public Optional<Map<String, String>> findTable(List<String> namespace, String name) {
    return connection.call(
        "find a table", source -> source.findTable(namespace, name).map(this::withCatalogs));
  }

  private Map<String, String> withCatalogs(Map<String, String> found) {
    Map<String, String> options = new TreeMap<>(definition.options());
    for (String key : found.keySet()) {
      if (!key.equals(key.toLowerCase(Locale.ROOT))) {
        throw Fault.violation(
            "expected an option's key in lower case but found " + Names.quote(List.of(key)));
      }
    }
    options.putAll(found);
    return Collections.unmodifiableMap(options);
  }

  @Override
  public NativeSource open(List<String> namespace, String name) {
    Endpoint endpoint = connection.endpoint();
    Optional<Map<String, String>> options = findTable(namespace, name);
    if (options.isEmpty()) {
      List<String> path = Stream.concat(namespace.stream(), Stream.of(name)).toList();
      throw endpoint.refuse(
          ErrorCode.INVALID_ARGUMENT, "open a table", "there is no table " + Names.quote(path));
    }
    return new DefaultNativeSource(endpoint, options.get(), connection.handle().secretOptions());
  }
}

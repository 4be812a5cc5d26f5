package dev.nativesource.trino;

import dev.nativesource.trino.catalog.Catalog;
import io.trino.spi.Plugin;
import io.trino.spi.connector.Connector;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.connector.ConnectorFactory;
import java.util.List;
import java.util.Map;

/** Gives Trino the connector {@code nativesource}. */
public final class NativePlugin implements Plugin {
  @Override
  public Iterable<ConnectorFactory> getConnectorFactories() {
    return List.of(new NativeConnectorFactory());
  }

  private static final class NativeConnectorFactory implements ConnectorFactory {
    @Override
    public String getName() {
      return "nativesource";
    }

    @Override
    public Connector create(String name, Map<String, String> properties, ConnectorContext context) {
      return new NativeConnector(new Catalog(properties, context));
    }
  }
}

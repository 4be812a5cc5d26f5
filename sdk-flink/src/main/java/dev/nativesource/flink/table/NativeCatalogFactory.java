package dev.nativesource.flink.table;

import static org.apache.flink.configuration.ConfigOptions.key;
import static org.apache.flink.table.catalog.CommonCatalogOptions.CATALOG_TYPE;
import static org.apache.flink.table.catalog.CommonCatalogOptions.DEFAULT_DATABASE_KEY;

import dev.nativesource.flink.ClusterSettings;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** The catalog type {@code native}. It takes the connector's options, for all of its tables. */
public final class NativeCatalogFactory implements CatalogFactory {
  private static final ConfigOption<String> DEFAULT_DATABASE =
      key(DEFAULT_DATABASE_KEY).stringType().noDefaultValue();

  private final NativeTableFactory connector = new NativeTableFactory();

  @Override
  public String factoryIdentifier() {
    return connector.factoryIdentifier();
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return connector.requiredOptions();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    Set<ConfigOption<?>> options = new HashSet<>(connector.optionalOptions());
    options.add(DEFAULT_DATABASE);
    return options;
  }

  @Override
  public Catalog createCatalog(Context context) {
    ClusterSettings.check(context.getConfiguration());
    Configuration options = Configuration.fromMap(context.getOptions());
    FactoryUtil.validateFactoryOptions(this, options);
    String defaultDatabase = options.get(DEFAULT_DATABASE);
    options.removeConfig(DEFAULT_DATABASE);
    options.removeConfig(CATALOG_TYPE);
    return new NativeCatalog(context.getName(), options, defaultDatabase);
  }
}

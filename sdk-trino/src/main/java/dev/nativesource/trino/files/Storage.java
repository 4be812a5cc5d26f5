package dev.nativesource.trino.files;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;

import com.google.inject.Injector;
import com.google.inject.Key;
import dev.nativesource.io.FileIO;
import io.airlift.bootstrap.Bootstrap;
import io.airlift.bootstrap.LifeCycleManager;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import io.trino.filesystem.TrinoFileSystemFactory;
import io.trino.filesystem.s3.FileSystemS3;
import io.trino.filesystem.s3.S3FileSystemConfig;
import io.trino.filesystem.s3.S3FileSystemModule;
import io.trino.spi.TrinoException;
import io.trino.spi.connector.ConnectorContext;
import io.trino.spi.security.ConnectorIdentity;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A catalog's S3 client, which Trino's own module sets up from the usual properties. */
public final class Storage implements AutoCloseable {
  public static final String ENABLED = "fs.s3.enabled";

  /** Trino's connectors take the second name too. */
  public static final Set<String> SWITCHES = Set.of(ENABLED, "fs.native-s3.enabled");

  private final @Nullable Injector s3;

  private Storage(@Nullable Injector s3) {
    this.s3 = s3;
  }

  public static boolean takes(String property) {
    return SWITCHES.contains(property) || isForClient(property);
  }

  private static boolean isForClient(String property) {
    return property.startsWith("s3.") || property.startsWith("s3-security-mapping.");
  }

  /** Picks its own from a catalog's properties. The caller closes the storage. */
  public static Storage start(
      boolean enabled, Map<String, String> properties, ConnectorContext context) {
    Map<String, String> own = new HashMap<>(properties);
    own.keySet().removeIf(key -> !isForClient(key));
    if (!enabled) {
      if (!own.isEmpty()) {
        throw new TrinoException(
            CONFIGURATION_INVALID, "Properties %s need %s=true".formatted(own.keySet(), ENABLED));
      }
      return new Storage(null);
    }
    var bootstrap =
        new Bootstrap(
            new S3FileSystemModule(),
            binder -> {
              binder.bind(OpenTelemetry.class).toInstance(context.getOpenTelemetry());
              binder.bind(Tracer.class).toInstance(context.getTracer());
            });
    return new Storage(
        bootstrap
            .doNotInitializeLogging()
            .disableSystemProperties()
            .quiet()
            .setRequiredConfigurationProperties(own)
            .initialize());
  }

  /** Returns the files that a user may reach. Without S3, every location is refused. */
  public FileIO filesOf(ConnectorIdentity user) {
    if (s3 == null) {
      return new TrinoFileIO(Optional.empty(), 0);
    }
    var systems = s3.getInstance(Key.get(TrinoFileSystemFactory.class, FileSystemS3.class));
    long partBytes = s3.getInstance(S3FileSystemConfig.class).getStreamingPartSize().toBytes();
    return new TrinoFileIO(Optional.of(systems.create(user)), partBytes);
  }

  @Override
  public void close() {
    if (s3 != null) {
      s3.getInstance(LifeCycleManager.class).stop();
    }
  }
}

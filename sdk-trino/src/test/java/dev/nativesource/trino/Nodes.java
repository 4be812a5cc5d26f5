package dev.nativesource.trino;

import static io.trino.testing.TestingSession.testSessionBuilder;

import com.google.inject.Key;
import io.trino.server.PluginInstaller;
import io.trino.server.testing.TestingTrinoServer;
import io.trino.testing.StandaloneQueryRunner;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Starts servers on loopback. Each finds the built plugin directory and loads it with its own class
 * loader, as an installation does.
 */
final class Nodes {
  private static final String ENVIRONMENT = "testing";

  /** A testing server takes its data directory for its plugin directory too. */
  private static final Optional<Path> PLUGINS =
      Optional.of(Path.of(System.getProperty("repository.root"), "sdk-trino/target/plugin"));

  private Nodes() {}

  static StandaloneQueryRunner coordinator() {
    Logger.getLogger("").setLevel(Level.WARNING);
    var runner =
        new StandaloneQueryRunner(
            testSessionBuilder().build(),
            server ->
                server
                    .setEnvironment(ENVIRONMENT)
                    .setBaseDataDir(PLUGINS)
                    .addProperty("web-ui.enabled", "false")
                    // With the runner's one candidate for each split, a node might get none.
                    .overrideProperties(Map.of("node-scheduler.min-candidates", "2")));
    loadPlugins(runner.getCoordinator());
    return runner;
  }

  static TestingTrinoServer worker(TestingTrinoServer coordinator) {
    return TestingTrinoServer.builder()
        .setCoordinator(false)
        .setEnvironment(ENVIRONMENT)
        .setBaseDataDir(PLUGINS)
        .addProperty("discovery.uri", coordinator.getCurrentNode().getInternalUri().toString())
        .setAdditionalConfiguration(Nodes::loadPlugins)
        .build();
  }

  private static void loadPlugins(TestingTrinoServer server) {
    server.getInstance(Key.get(PluginInstaller.class)).loadPlugins();
  }
}

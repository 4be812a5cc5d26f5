package dev.nativesource.flink;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient.JobFinalizationBehavior;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** The cluster that the tests submit to. It ends with the JVM. */
final class Cluster {
  static final Duration PATIENCE = Duration.ofMinutes(2);
  static final Map<String, String> BATCH = Map.of("execution.runtime-mode", "batch");

  /** The cluster elects its leaders in memory all the same, but its tasks see these. */
  static final Map<String, String> HIGH_AVAILABILITY =
      Map.of(
          "high-availability.type",
          "kubernetes",
          "high-availability.storageDir",
          Path.of("target", "high-availability").toAbsolutePath().toUri().toString());

  static final MiniCluster FLINK = start(HIGH_AVAILABILITY);

  /** Settings that send a job to a second cluster, which can rescale it in place and has no HA. */
  static final Map<String, String> ADAPTIVE =
      Map.of(
          "jobmanager.scheduler", "Adaptive",
          // A job must not start with fewer subtasks because a slot is late.
          "jobmanager.adaptive-scheduler.submission.resource-stabilization-timeout", "1 d",
          "jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling", "0 s",
          "jobmanager.adaptive-scheduler.rescale-trigger.max-delay", "0 s");

  private static final class Adaptive {
    static final MiniCluster FLINK = start(ADAPTIVE);
  }

  private Cluster() {}

  static MiniCluster of(Map<String, String> settings) {
    return settings.keySet().containsAll(ADAPTIVE.keySet()) ? Adaptive.FLINK : FLINK;
  }

  private static MiniCluster start(Map<String, String> more) {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1",
                "rest.bind-address", "127.0.0.1",
                "rest.bind-port", "0",
                "execution.checkpointing.num-retained", "2",
                "taskmanager.memory.network.min", "128m",
                "taskmanager.memory.network.max", "128m",
                "classloader.parent-first-patterns.additional",
                    "dev.nativesource.;org.apache.arrow."));
    settings.setString("metrics.reporter.test.factory.class", Reporter.class.getName());
    more.forEach(settings::setString);
    var cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setNumSlotsPerTaskManager(4)
                .setHaServices(MiniCluster.HaServices.WITH_LEADERSHIP_CONTROL)
                .build());
    try {
      cluster.start();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return cluster;
  }

  /** Returns an environment with a parallelism of 2 and no restarts, unless the settings differ. */
  static StreamExecutionEnvironment environment(Map<String, String> settings) {
    var all =
        Configuration.fromMap(
            Map.of(
                "execution.target",
                "shared",
                "execution.attached",
                "true",
                "parallelism.default",
                "2",
                "restart-strategy.type",
                "none",
                "table.local-time-zone",
                "America/Los_Angeles"));
    settings.forEach(all::setString);
    return new StreamExecutionEnvironment(
        new Submitter(of(settings)), all, Cluster.class.getClassLoader());
  }

  static TableEnvironment tables(Map<String, String> settings) {
    return StreamTableEnvironment.create(environment(settings));
  }

  static List<Row> query(TableEnvironment tables, String sql) throws Exception {
    List<Row> rows = new ArrayList<>();
    try (CloseableIterator<Row> results = tables.executeSql(sql).collect()) {
      results.forEachRemaining(rows::add);
    }
    return rows;
  }

  static void update(TableEnvironment tables, String sql) throws Exception {
    tables.executeSql(sql).await(PATIENCE.toSeconds(), SECONDS);
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Gave up waiting for " + what);
      }
      Thread.sleep(10);
    }
  }

  private record Submitter(MiniCluster cluster)
      implements PipelineExecutorServiceLoader, PipelineExecutorFactory {
    @Override
    public PipelineExecutorFactory getExecutorFactory(Configuration settings) {
      return this;
    }

    @Override
    public Stream<String> getExecutorNames() {
      return Stream.of(getName());
    }

    @Override
    public String getName() {
      return "shared";
    }

    @Override
    public boolean isCompatibleWith(Configuration settings) {
      return true;
    }

    @Override
    public PipelineExecutor getExecutor(Configuration unused) {
      return (pipeline, settings, loader) ->
          cluster
              .submitJob(PipelineExecutorUtils.getStreamGraph(pipeline, settings))
              .thenApply(
                  job ->
                      new MiniClusterJobClient(
                          job.getJobID(), cluster, loader, JobFinalizationBehavior.NOTHING));
    }
  }
}

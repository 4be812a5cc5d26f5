package dev.nativesource.flink;

import static org.apache.flink.configuration.ConfigOptions.key;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * What the operator has decided. Each process reads it from its own {@code config.yaml}, because
 * whoever writes a query can change the configuration that Flink hands to a planner or a job.
 */
public final class ClusterSettings {
  private static final ConfigOption<Boolean> ISOLATED =
      key("nativesource.isolated").booleanType().defaultValue(false);
  private static final ConfigOption<String> JAVA_HOME =
      key("nativesource.worker.java-home").stringType().noDefaultValue();
  private static final ConfigOption<Duration> GRACE_TIME =
      key("nativesource.worker.grace-time")
          .durationType()
          .defaultValue(Isolation.inWorker().graceTime());

  /**
   * Flink takes {@code -Dkey=value} and {@code -D key=value} among the arguments of its programs.
   */
  private static final Pattern ISOLATED_BY_ARGUMENT =
      Pattern.compile("-D ?" + Pattern.quote(ISOLATED.key()) + "(?![= ](?i:false))");

  private static @Nullable Discovery discovery;

  private ClusterSettings() {}

  /** Returns the standard discovery, isolated if the operator says so. */
  static synchronized Discovery discovery() {
    if (discovery == null) {
      Configuration file = GlobalConfiguration.loadConfiguration();
      if (file.get(ISOLATED)) {
        discovery = Discovery.standard().withIsolation(isolation(file));
      } else if (commandLineAsksForIsolation()) {
        throw misplaced();
      } else {
        discovery = Discovery.standard();
      }
    }
    return discovery;
  }

  /**
   * Flink shows its configuration to no enumerator, writer or committer, and those load libraries.
   */
  private static boolean commandLineAsksForIsolation() {
    return Boolean.getBoolean(ISOLATED.key())
        || ISOLATED_BY_ARGUMENT.matcher(System.getProperty("sun.java.command", "")).find();
  }

  private static Isolation isolation(Configuration file) {
    Isolation isolation = Isolation.inWorker().withGraceTime(file.get(GRACE_TIME));
    return file.getOptional(JAVA_HOME).map(Path::of).map(isolation::withJavaHome).orElse(isolation);
  }

  /** Refuses to go on if only this process's command line asks for isolation. */
  public static void check() {
    discovery();
  }

  /** Refuses to go on in this process if isolation was asked for in a place that has no say. */
  public static void check(ReadableConfig elsewhere) {
    if (discovery().isolation().isEmpty() && elsewhere.get(ISOLATED)) {
      throw misplaced();
    }
  }

  private static IllegalConfigurationException misplaced() {
    return new IllegalConfigurationException(
        "%s counts only in $FLINK_CONF_DIR/config.yaml, and this process does not find it there",
        ISOLATED.key());
  }
}

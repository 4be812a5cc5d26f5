package dev.nativesource.flink;

import static dev.nativesource.flink.Samples.ddl;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.flink.sink.NativeFlinkSink;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Isolation that is asked for outside config.yaml is refused before a library is loaded. */
class IsolationTest {
  private static final String REFUSAL =
      "nativesource.isolated counts only in $FLINK_CONF_DIR/config.yaml,"
          + " and this process does not find it there";

  @TempDir Path configuration;

  private ChildJvm process(String configYaml) throws IOException {
    Files.writeString(configuration.resolve("config.yaml"), configYaml);
    return new ChildJvm()
        .withVariable("FLINK_CONF_DIR", configuration.toString())
        .withFlag("-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider")
        .withFlag("-Drepository.root=" + System.getProperty("repository.root"));
  }

  /** Flink's scripts pass these to the main class of a client, a JobManager or a TaskManager. */
  @ParameterizedTest
  @ValueSource(
      strings = {"-D nativesource.isolated=true", "run -Dnativesource.isolated=true a.jar"})
  void onFlinksCommandLine(String arguments) throws IOException {
    assertThat(process("rest.port: 0").run(Steps.class, List.of(arguments.split(" "))).lines())
        .containsExactly(REFUSAL, REFUSAL, REFUSAL);
  }

  @Test
  void amongTheFlagsOfTheJvm() throws IOException {
    ChildJvm process = process("rest.port: 0").withFlag("-Dnativesource.isolated=true");
    assertThat(process.run(Steps.class, List.of()).lines())
        .containsExactly(REFUSAL, REFUSAL, REFUSAL);
  }

  @Test
  void aCommandLineMayAgreeWithTheFile() throws IOException {
    List<String> off = List.of("-D", "nativesource.isolated=false");
    assertThat(process("rest.port: 0").run(Steps.class, off).lines())
        .containsExactly("built a source", "built a sink", "isolated: false");
    List<String> on = List.of("-D", "nativesource.isolated=true");
    assertThat(process("nativesource.isolated: true").run(Steps.class, on).lines())
        .containsExactly("built a source", "built a sink", "isolated: true");
  }

  @Test
  void inASqlSession() {
    Script script = new Script();
    TableEnvironment tables = Cluster.tables(Map.of("nativesource.isolated", "true"));
    tables.executeSql(ddl("numbers", "c0 BIGINT", Samples.scripted(script)));
    assertThatThrownBy(() -> tables.explainSql("SELECT * FROM numbers"))
        .rootCause()
        .hasMessage(REFUSAL);
    assertThat(script.ledger().steps()).isEmpty();
  }

  @Test
  void inTheEnvironmentOfASink() {
    Script script = new Script().option("capabilities", 4);
    Map<String, String> settings = new HashMap<>(SteeredJob.CHECKPOINTS);
    settings.put("nativesource.isolated", "true");
    StreamExecutionEnvironment environment = Cluster.environment(settings);
    NativeFlinkSource source = NativeFlinkSource.of(Samples.range(3, 1));
    environment
        .fromSource(source, WatermarkStrategy.noWatermarks(), "range")
        .sinkTo(new NativeFlinkSink(Samples.scripted(script), source.rowType(), WriteMode.APPEND));
    assertThatThrownBy(environment::getStreamGraph).hasMessage(REFUSAL);
    assertThat(script.ledger().steps()).isEmpty();
  }

  @Test
  void inTheConfigurationOfALocalJobWithOnlyASource() {
    Script script = new Script();
    var settings =
        Map.of(
            "nativesource.isolated", "true",
            "jobmanager.bind-host", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1",
            "rest.bind-address", "127.0.0.1");
    var environment =
        StreamExecutionEnvironment.createLocalEnvironment(1, Configuration.fromMap(settings));
    var source = NativeFlinkSource.of(Samples.scripted(script), RowType.of(new BigIntType()));
    environment.fromSource(source, WatermarkStrategy.noWatermarks(), "rows").print();
    assertThatThrownBy(environment::execute).rootCause().hasMessage(REFUSAL);
    assertThat(script.ledger().steps()).isEmpty();
  }

  /**
   * Does what a client does to build a job, and what any process does before it loads a library.
   */
  public static final class Steps {
    private Steps() {}

    public static void main(String[] arguments) {
      NativeTable table = Samples.range(3, 1);
      RowType columns = RowType.of(new BigIntType());
      attempt(
          () -> {
            NativeFlinkSource.of(table, columns);
            System.out.println("built a source");
          });
      attempt(
          () -> {
            var _ = new NativeFlinkSink(table, columns, WriteMode.APPEND);
            System.out.println("built a sink");
          });
      attempt(() -> System.out.println("isolated: " + table.discovery().isolation().isPresent()));
    }

    private static void attempt(Runnable step) {
      try {
        step.run();
      } catch (IllegalConfigurationException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}

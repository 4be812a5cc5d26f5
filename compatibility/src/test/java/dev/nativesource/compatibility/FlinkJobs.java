package dev.nativesource.compatibility;

import static dev.nativesource.predicate.Predicates.column;

import dev.nativesource.flink.NativeTable;
import dev.nativesource.flink.sink.NativeFlinkSink;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.testlibrary.Release;
import dev.nativesource.write.WriteMode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;

/**
 * The jobs whose savepoints are recorded. Like the docs' jobs they set no operator ids, so Flink
 * derives those from the shape of the graph.
 */
final class FlinkJobs {
  private FlinkJobs() {}

  /** Copies the ids from 1 to 11 into {@code flink-scan/out}, in partitions of up to three. */
  static JobClient scan(
      Release release, Map<String, String> settings, MapFunction<RowData, RowData> onRow)
      throws Exception {
    var source =
        NativeFlinkSource.of(Sources.lines(release, "packages/rows"))
            .where(column("id").greaterThan(0L))
            .select(List.of("id"));
    NativeTable sink = Sources.jsonl(release.resolve("flink-scan/out"));
    StreamExecutionEnvironment environment = environment(settings);
    environment
        .fromSource(source, WatermarkStrategy.noWatermarks(), "ids")
        .map(onRow, source.getProducedType())
        .sinkTo(new NativeFlinkSink(sink, source.rowType(), WriteMode.APPEND));
    return environment.executeAsync();
  }

  /**
   * Streams the ids from 10 up to {@code end} into {@code flink-stream/out}. It asks for pushdown,
   * which shapes the graph and was the default when 0.1.0's savepoint was taken.
   */
  static JobClient stream(Release release, Map<String, String> settings, long end) {
    var tables = StreamTableEnvironment.create(environment(settings));
    tables.executeSql(
        """
        CREATE TABLE ids (id BIGINT) WITH ('connector' = 'native', 'source' = 'rust_range',
          'source.directories' = '%s', 'end' = '%d', 'scan.poll-interval' = '50 ms',
          'scan.filter-pushdown' = 'true')
        """
            .formatted(Sources.RUST, end));
    tables.executeSql(
        """
        CREATE TABLE copied (id BIGINT) WITH ('connector' = 'native', 'source' = 'cpp_jsonl',
          'source.directories' = '%s', 'path' = '%s')
        """
            .formatted(Sources.CPP, release.resolve("flink-stream/out")));
    return tables
        .executeSql("INSERT INTO copied SELECT id FROM ids WHERE id >= 10")
        .getJobClient()
        .orElseThrow();
  }

  /** Waits for a condition, and throws the job's failure if that comes first. */
  static void await(JobClient job, Callable<Boolean> condition) throws Exception {
    var result = job.getJobExecutionResult();
    while (!condition.call()) {
      if (result.isDone()) {
        throw new AssertionError("The job ended too soon: " + result.get());
      }
      Thread.sleep(20);
    }
  }

  private static StreamExecutionEnvironment environment(Map<String, String> settings) {
    var all =
        Configuration.fromMap(
            Map.of(
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1",
                "rest.bind-address", "127.0.0.1",
                "restart-strategy.type", "none"));
    settings.forEach(all::setString);
    return StreamExecutionEnvironment.createLocalEnvironment(1, all);
  }
}

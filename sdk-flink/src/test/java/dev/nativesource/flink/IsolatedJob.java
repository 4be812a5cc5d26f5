package dev.nativesource.flink;

import static dev.nativesource.flink.Samples.ddl;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Copies rows in SQL that tries to undo the operator's settings, and prints where libraries ran.
 */
public final class IsolatedJob {
  private IsolatedJob() {}

  public static void main(String[] arguments) throws Exception {
    try {
      TableEnvironment tables = Cluster.tables(Cluster.BATCH);
      Map<String, String> overrides =
          Map.of("nativesource.isolated", "false", "nativesource.worker.java-home", "/nowhere");
      overrides.forEach(tables.getConfig()::set);
      NativeTable sink = Samples.jsonl(Path.of(arguments[0]));
      tables.executeSql(ddl("numbers", "id BIGINT", Samples.range(100, 2)));
      tables.executeSql(ddl("copied", "id BIGINT", sink, "'nativesource.isolated' = 'false'"));
      Cluster.update(
          tables,
          "INSERT INTO copied /*+ OPTIONS('nativesource.worker.java-home' = '/nowhere') */"
              + " SELECT id FROM numbers WHERE id > 96");
      System.out.println("in Flink: " + hasLibrary(ProcessHandle.current()));
      System.out.println(
          "in a worker: " + ProcessHandle.current().children().anyMatch(IsolatedJob::hasLibrary));
    } finally {
      Cluster.FLINK.close();
    }
  }

  private static boolean hasLibrary(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid(), "maps"))
          .contains("libspark_datasource_");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

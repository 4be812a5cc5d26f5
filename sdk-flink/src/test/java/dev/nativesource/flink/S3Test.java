package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.BATCH;
import static dev.nativesource.flink.Cluster.query;
import static dev.nativesource.flink.Cluster.update;
import static dev.nativesource.flink.Samples.ddl;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.flink.files.FlinkFileIO;
import dev.nativesource.io.FileIO;
import dev.nativesource.io.InputFile;
import dev.nativesource.s3.S3Fault;
import dev.nativesource.s3.S3Request;
import dev.nativesource.s3.S3Server;
import dev.nativesource.testlibrary.ChildJvm;
import dev.nativesource.testlibrary.Javas;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.DefaultPluginManager;
import org.apache.flink.core.plugin.DirectoryBasedPluginFinder;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Locations, through Flink's own S3 plugins. */
class S3Test {
  private static final S3Server S3 = S3Server.shared();
  private static final Path PLUGINS = Path.of("target", "plugins").toAbsolutePath();

  private final String key = S3.newPrefix() + "/t";
  private final String location = "s3://" + S3Server.BUCKET + "/" + key;
  private final TableEnvironment tables = Cluster.tables(BATCH);
  private final FileIO files = new FlinkFileIO();

  @TempDir Path directory;

  @BeforeAll
  static void installPlugin() throws IOException {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                "s3.endpoint", S3.endpoint().toString(),
                "s3.region", S3Server.REGION,
                "s3.access-key", S3Server.ACCESS_KEY,
                "s3.secret-key", S3Server.SECRET_KEY,
                "s3.path-style-access", "true"));
    var plugin =
        new DirectoryBasedPluginFinder(PLUGINS)
            .findPlugins().stream().filter(found -> found.getPluginId().endsWith("native"));
    FileSystem.initialize(
        settings,
        new DefaultPluginManager(
            plugin.toList(), CoreOptions.getPluginParentFirstLoaderPatterns(settings)));
  }

  @AfterAll
  static void removePlugin() {
    FileSystem.initialize(new Configuration(), null);
  }

  @AfterEach
  void nothingIsLeftOpen() throws Exception {
    try {
      Cluster.await("requests to end", () -> S3.proxy().openRequests().isEmpty());
      Cluster.await("uploads to end", () -> S3.unfinishedUploads(key).isEmpty());
    } finally {
      S3.proxy().reset();
    }
  }

  private void declare(String columns) {
    NativeTable table = Samples.table("native_parquet", Map.of("path", location));
    tables.executeSql(ddl("remote", columns, table));
    tables.executeSql(ddl("numbers", "id BIGINT", Samples.range(100, 2)));
  }

  private NativeTable upload() throws Exception {
    Path file = directory.resolve("local.parquet");
    NativeTable local =
        Samples.parquet(file, "SELECT range AS id, md5(range::VARCHAR) AS digest FROM range(9000)");
    S3.put(key + "/a b.parquet", file);
    declare("id BIGINT, digest STRING");
    return local;
  }

  @Test
  void readsTheRowsOfALocalCopy() throws Exception {
    tables.executeSql(ddl("copied", "id BIGINT, digest STRING", upload()));
    assertThat(query(tables, "SELECT * FROM remote ORDER BY id"))
        .hasSize(9000)
        .isEqualTo(query(tables, "SELECT * FROM copied ORDER BY id"));
  }

  @Test
  void aFailedReadNamesTheFile() throws Exception {
    upload();
    S3.proxy().spoil(S3Request::isRead, new S3Fault.Cut(10));
    assertThatThrownBy(() -> query(tables, "SELECT * FROM remote"))
        .hasStackTraceContaining("cannot read " + location + "/a b.parquet");
  }

  @Test
  void insertsAndOverwrites() throws Exception {
    declare("id BIGINT");
    update(tables, "INSERT INTO remote SELECT id FROM numbers");
    assertThat(query(tables, "SELECT COUNT(*), SUM(id) FROM remote"))
        .containsExactly(Row.of(100L, 4950L));
    update(tables, "INSERT OVERWRITE remote SELECT id FROM numbers WHERE id = 7");
    assertThat(query(tables, "SELECT id FROM remote")).containsExactly(Row.of(7L));
    assertThat(S3.keys(key)).hasSize(1);
  }

  @Test
  void aFailedUploadPublishesNothing() {
    declare("id BIGINT");
    S3.proxy().spoil(S3Request::isUpload, new S3Fault.Refuse(403));
    assertThatThrownBy(() -> update(tables, "INSERT INTO remote SELECT id FROM numbers"))
        .hasStackTraceContaining("cannot write " + location);
    assertThat(S3.keys(key)).isEmpty();
  }

  @Test
  void aReplacementOfTheSameSizeIsNoticedAtOnce() throws IOException {
    S3.put(key, new byte[] {1});
    try (InputFile file = files.open(files.status(location).orElseThrow())) {
      S3.put(key, new byte[] {2});
      var range = new InputFile.Range(0, 1, Channels.newChannel(new ByteArrayOutputStream()));
      assertThatThrownBy(() -> file.read(List.of(range))).hasMessageContaining("has changed");
    }
  }

  @Test
  void anEmptyFileIsWrittenFoundAndDeleted() throws IOException {
    files.create(location).finish();
    assertThat(files.status(location).orElseThrow().size()).isZero();
    files.delete(location);
    assertThat(S3.keys(key)).isEmpty();
  }

  @Test
  void aRefusedListingIsADenialOfAccess() {
    S3.proxy().spoil(request -> true, new S3Fault.Refuse(403));
    assertThatThrownBy(() -> files.list(location, false)).isInstanceOf(AccessDeniedException.class);
  }

  /** Its Hadoop does not run on Java 24 or later. */
  @Test
  void theHadoopPluginReadsWritesAndAborts() throws Exception {
    Path output = directory.resolve("output");
    Process program =
        new ProcessBuilder(
                Javas.home(17) + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider",
                "-cp",
                String.join(File.pathSeparator, ChildJvm.classPath()),
                "src/test/resources/HadoopPluginProgram.java",
                PLUGINS.toString(),
                S3.endpoint().toString(),
                S3Server.REGION,
                S3Server.ACCESS_KEY,
                S3Server.SECRET_KEY,
                location)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      Cluster.await("the program", () -> !program.isAlive());
    } finally {
      program.destroyForcibly();
    }
    assertThat(Files.readString(output)).contains("atomic: true", "read: bc ef");
    assertThat(S3.proxy().requests()).anyMatch(request -> request.query().contains("uploadId"));
    assertThat(S3.keys(key)).containsExactly(key + "/a");
  }
}

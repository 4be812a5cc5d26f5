package dev.nativesource.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both routes and the FileIO itself, on a real HDFS. */
class HdfsTest extends FileTest {
  private static MiniDFSCluster cluster;
  private static FileSystem hdfs;

  private final FileIO files = new HadoopFileIO(new Configuration());

  @BeforeAll
  static void startCluster() throws IOException {
    cluster = new MiniDFSCluster.Builder(new Configuration(), Utils.createTempDir()).build();
    hdfs = cluster.getFileSystem();
  }

  @AfterAll
  static void stopCluster() {
    cluster.shutdown();
  }

  private String location(String name) {
    return hdfs.getUri() + path(name);
  }

  private static void put(FileIO files, String location, byte[] bytes) throws IOException {
    OutputFile file = files.create(location);
    file.write(ByteBuffer.wrap(bytes));
    file.finish();
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void aPathWithoutASchemeIsOnTheDefaultFileSystem(String route) throws IOException {
    writeFile("t/a.parquet", "-1L AS id");
    spark.conf().set("fs.defaultFS", hdfs.getUri().toString());

    sample(100).write().format(route).options(options(route)).mode("append").save(path("t"));

    Dataset<Row> rows = route(route).load(path("t"));
    assertSameRows(rows, sample(100));
    assertSameRows(spark.read().parquet(location("t")), sample(100));
    assertThat(ids(route(route).load("file:" + path("t")))).containsExactly(-1L);
    assertThatThrownBy(() -> rows.write().mode("overwrite").parquet(location("t")))
        .hasMessageContaining("UNSUPPORTED_OVERWRITE");
  }

  @Test
  void standsInForSparksParquet() throws IOException {
    assertReplacedRoundTrip(location("t"));
  }

  @Test
  void aLocalTableStaysLocal() throws IOException {
    writeFile("t/a.parquet", "1L AS id");
    spark.sql(
        "CREATE TABLE stays USING native OPTIONS (source 'native_parquet') LOCATION '%s'"
            .formatted(path("t")));
    spark.conf().set("fs.defaultFS", hdfs.getUri().toString());

    spark.sql("INSERT INTO stays VALUES (2)");

    assertThat(ids(spark.table("stays"))).containsExactly(1L, 2L);
    assertThat(files.status(location("t"))).isEmpty();
    spark.sql("DROP TABLE stays");
  }

  @ParameterizedTest
  @ValueSource(strings = {OURS, V2})
  void refusesToOverwriteItsInputThroughAMount(String route) {
    spark.range(3).write().parquet(location("t"));
    spark.conf().set("fs.viewfs.mounttable.hdfs.link./data", location(""));
    spark.conf().set("fs.viewfs.impl.disable.cache", true);
    Dataset<Row> rows = route(route).load("viewfs://hdfs/data/t");

    assertThatThrownBy(() -> rows.write().mode("overwrite").parquet(location("t")))
        .hasMessageContaining("UNSUPPORTED_OVERWRITE");
    assertThat(ids(rows)).containsExactly(0L, 1L, 2L);
  }

  @Test
  void actsForTheUserWhoMadeIt() throws IOException {
    hdfs.mkdirs(new Path(location("shared")));
    hdfs.setPermission(new Path(location("shared")), new FsPermission("777"));
    hdfs.mkdirs(new Path(location("private")), new FsPermission("700"));
    PrivilegedAction<FileIO> make = () -> new HadoopFileIO(new Configuration());
    FileIO guests = UserGroupInformation.createRemoteUser("guest").doAs(make);

    put(guests, location("shared/a"), new byte[1]);

    assertThat(hdfs.getFileStatus(new Path(location("shared/a"))).getOwner()).isEqualTo("guest");
    assertThatThrownBy(() -> guests.list(location("private"), false))
        .isInstanceOf(AccessDeniedException.class);
  }

  @Test
  void readsLongAndOverlappingRangesOfOneVersion() throws IOException {
    var bytes = new byte[17 << 20];
    new Random(1).nextBytes(bytes);
    put(files, location("a"), bytes);
    var part = new ByteArrayOutputStream();
    var whole = new ByteArrayOutputStream();
    var ofPart = new InputFile.Range(7, 5, Channels.newChannel(part));

    try (InputFile file = files.open(files.status(location("a")).orElseThrow())) {
      file.read(List.of(ofPart, new InputFile.Range(0, bytes.length, Channels.newChannel(whole))));
      assertThat(ByteBuffer.wrap(whole.toByteArray()).mismatch(ByteBuffer.wrap(bytes)))
          .isNegative();
      assertThat(ByteBuffer.wrap(part.toByteArray())).isEqualTo(ByteBuffer.wrap(bytes, 7, 5));

      put(files, location("a"), new byte[bytes.length]);
      assertThatThrownBy(() -> file.read(List.of(ofPart))).hasMessageContaining("changed");
    }
  }

  @Test
  void replacesAFileOnlyWhenTheNewOneIsWhole() throws IOException {
    put(files, location("a"), new byte[1]);
    OutputFile finished = files.create(location("a"));
    OutputFile aborted = files.create(location("a"));
    finished.write(ByteBuffer.allocate(2));
    aborted.write(ByteBuffer.allocate(3));

    aborted.abort();
    assertThat(files.status(location("a")).map(FileStatus::size)).contains(1L);
    finished.finish();

    assertThat(files.hasAtomicCreate(location("a"))).isTrue();
    assertThat(files.status(location("a")).map(FileStatus::size)).contains(2L);
    assertThat(names(location(""), true)).containsExactly(location("a"));
  }

  @Test
  void renamesOnlyToWhereNothingIs() throws IOException {
    for (String name : List.of("a/" + ODD_NAME, "b/file")) {
      put(files, location(name), name.getBytes(UTF_8));
    }

    assertThatThrownBy(() -> files.rename(location("a"), location("b")))
        .isInstanceOf(FileAlreadyExistsException.class);
    files.rename(location("a"), location("c/d"));
    files.delete(location("b"));
    files.delete(location("b"));

    assertThat(files.hasAtomicRename(location("a"))).isTrue();
    assertThat(Stream.of(true, false).map(recursive -> names(location(""), recursive)))
        .containsExactly(List.of(location("c/d/" + ODD_NAME)), List.of(location("c")));
    assertThat(names(location("a"), true)).isEmpty();
  }

  private List<String> names(String directory, boolean recursive) {
    try {
      return files.list(directory, recursive).stream().map(FileStatus::location).toList();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}

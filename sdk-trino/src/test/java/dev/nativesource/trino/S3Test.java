package dev.nativesource.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.io.OutputFile;
import dev.nativesource.s3.S3Fault;
import dev.nativesource.s3.S3Request;
import dev.nativesource.s3.S3Server;
import dev.nativesource.trino.files.Storage;
import io.trino.Session;
import io.trino.spi.security.ConnectorIdentity;
import io.trino.spi.security.Identity;
import io.trino.testing.TestingConnectorContext;
import io.trino.testing.TestingSession;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Locations, through Trino's own S3 file system. */
class S3Test {
  private static final S3Server S3 = S3Server.shared();
  private static final int PART_BYTES = 5 << 20;

  private final String key = S3.newPrefix() + "/t";
  private final String location = "s3://" + S3Server.BUCKET + "/" + key;
  private final Map<String, String> storage =
      new HashMap<>(
          Map.of(
              "fs.s3.enabled",
              "true",
              "s3.endpoint",
              S3.endpoint().toString(),
              "s3.region",
              S3Server.REGION,
              "s3.aws-access-key",
              S3Server.ACCESS_KEY,
              "s3.aws-secret-key",
              S3Server.SECRET_KEY,
              "s3.path-style-access",
              "true",
              "s3.streaming.part-size",
              PART_BYTES + "B",
              "s3.max-error-retries",
              "2"));

  @TempDir Path directory;

  @AfterEach
  void nothingIsLeftOpen() {
    try {
      Trino.eventually(() -> assertThat(S3.proxy().openRequests()).isEmpty());
      Trino.eventually(() -> assertThat(S3.unfinishedUploads(key)).isEmpty());
    } finally {
      S3.proxy().reset();
    }
  }

  private String table(Optional<String> columns) {
    var properties = Trino.properties("native_parquet", Map.of("path", location), columns);
    properties.putAll(storage);
    return Trino.catalog(properties) + ".default.t";
  }

  private Path upload() throws SQLException {
    Path file = directory.resolve("local.parquet");
    TestFiles.writeParquet(file, "SELECT range AS id, md5(range::VARCHAR) AS h FROM range(9000)");
    S3.put(key + "/a b.parquet", file);
    return file;
  }

  @Test
  void readsTheRowsOfALocalCopy() throws SQLException {
    String local = Trino.parquetTable(upload());
    String remote = table(Optional.empty());
    assertThat(Trino.rows("SELECT * FROM " + remote + " ORDER BY id"))
        .hasSize(9000)
        .isEqualTo(Trino.rows("SELECT * FROM " + local + " ORDER BY id"));
    assertThat(Trino.explain("SELECT * FROM " + remote))
        .doesNotContain(key, S3Server.ACCESS_KEY, S3Server.SECRET_KEY);
  }

  @Test
  void aFailedReadNamesTheFile() throws SQLException {
    upload();
    S3.proxy().spoil(S3Request::isRead, new S3Fault.Cut(10));
    Trino.assertFails("SELECT * FROM " + table(Optional.empty()))
        .hasMessageContaining("cannot read <path>/a b.parquet")
        .hasMessageNotContainingAny(S3Server.ACCESS_KEY, S3Server.SECRET_KEY);
  }

  @Test
  void inserts() {
    String table = table(Optional.of("id bigint"));
    Trino.rows("INSERT INTO " + table + " VALUES 1, 2");
    Trino.rows("INSERT INTO " + table + " VALUES 3");
    assertThat(Trino.column("SELECT id FROM " + table)).containsExactlyInAnyOrder(1L, 2L, 3L);
    assertThat(S3.keys(key)).noneMatch(name -> name.contains("/."));
  }

  @Test
  void aFailedUploadPublishesNothing() {
    S3.proxy().spoil(S3Request::isUpload, new S3Fault.Refuse(403));
    Trino.assertFails("INSERT INTO " + table(Optional.of("id bigint")) + " VALUES 1")
        .hasMessageContaining("cannot write");
    assertThat(S3.keys(key)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, PART_BYTES, PART_BYTES + 1, 2 * PART_BYTES})
  void anAbortedUploadKeepsTheOldObject(int size) throws IOException {
    S3.put(key, new byte[] {7});
    try (Storage started = Storage.start(true, storage, new TestingConnectorContext())) {
      OutputFile file = started.filesOf(ConnectorIdentity.ofUser("anyone")).create(location);
      file.write(ByteBuffer.allocate(size));
      file.abort();
    }
    assertThat(S3.get(key)).containsExactly(7);
  }

  @Test
  void theSessionsUserReachesTheFiles() throws Exception {
    upload();
    String mappings =
        """
        {"mappings": [{"user": "alice", "accessKey": "%s", "secretKey": "%s"}]}
        """
            .formatted(S3Server.ACCESS_KEY, S3Server.SECRET_KEY);
    Path file = Files.writeString(directory.resolve("mappings.json"), mappings);
    storage.put("s3.aws-secret-key", "wrong");
    storage.put("s3.security-mapping.enabled", "true");
    storage.put("s3.security-mapping.config-file", file.toString());
    String sql = "SELECT max(id) FROM " + table(Optional.empty());
    assertThat(Trino.rows(as("alice"), sql)).containsExactly(List.of(8999L));
    assertThatThrownBy(() -> Trino.rows(as("bob"), sql))
        .hasMessageContaining("No matching S3 security mapping");
  }

  private static Session as(String user) {
    return TestingSession.testSessionBuilder().setIdentity(Identity.ofUser(user)).build();
  }

  @Test
  void aCatalogWithoutS3NamesTheProperty() {
    storage.clear();
    Trino.assertFails("SELECT * FROM " + table(Optional.empty()))
        .hasMessageContaining("the catalog needs fs.s3.enabled=true");
  }
}

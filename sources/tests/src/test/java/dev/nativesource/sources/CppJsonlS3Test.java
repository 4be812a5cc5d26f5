package dev.nativesource.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.SourceException;
import dev.nativesource.s3.S3Fault;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.WriteOptions;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The C++ SDK's files and cpp_jsonl's commits, against a real server. */
class CppJsonlS3Test {
  private static final Discovery CPP =
      Discovery.standard().withDirectories(List.of(Samples.ROOT.resolve("build/cpp/lib")));
  private static final int ROWS = 30_000;

  @RegisterExtension final S3 s3 = new S3();

  private void write(int start, WriteMode mode) {
    Map<String, String> range =
        Map.of("start", "" + start, "end", "" + (start + ROWS), "partitions", "3");
    try (var source = NativeSource.open("cpp_range", range, CPP);
        var sink = NativeSource.open("cpp_jsonl", Map.of("path", s3.location("a b")), CPP)) {
      sink.write(source.scan().select("id"), mode, WriteOptions.defaults().withParallelism(3));
    }
  }

  private List<String> keys() {
    return s3.server().keys(s3.key(""));
  }

  @Test
  void eachOfSeveralAppendsAtOnceIsOneFile() {
    IntStream.range(0, 3).parallel().forEach(i -> write(i * ROWS, WriteMode.APPEND));

    assertThat(keys()).hasSize(3).allMatch(key -> key.matches(".*/a b/part-[^/]*\\.jsonl"));
    List<String> lines =
        keys().stream()
            .flatMap(key -> new String(s3.server().get(key), UTF_8).lines())
            .sorted()
            .toList();
    assertThat(lines)
        .isEqualTo(
            IntStream.range(0, 3 * ROWS).mapToObj(id -> "{\"id\":" + id + "}").sorted().toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"PUT .*-00001-.*\\.tmp", "GET .*\\.tmp.*", "PUT .*\\.jsonl"})
  void aFailedRequestIsTheUsersErrorAndLeavesNothing(String failing) {
    s3.proxy().spoil(request -> request.toString().matches(failing), new S3Fault.Refuse(403));

    assertThatThrownBy(() -> write(0, WriteMode.APPEND))
        .isInstanceOfSatisfying(
            SourceException.class,
            e -> assertThat(e.code()).isEqualTo(ErrorCode.FILE_ACCESS_FAILED))
        .hasMessageContaining(s3.location("a b"))
        .hasCauseInstanceOf(AccessDeniedException.class);
    assertThat(keys()).isEmpty();
  }

  @Test
  void anOverwriteIsRefusedBeforeAnyRequest() {
    assertThatThrownBy(() -> write(0, WriteMode.TRUNCATE))
        .hasMessageContaining("cannot overwrite " + s3.location("a b"));
    assertThat(s3.proxy().requests()).isEmpty();
  }
}

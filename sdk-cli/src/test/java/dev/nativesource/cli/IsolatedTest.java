package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IsolatedTest {
  @TempDir Path directory;

  @Test
  void theSourceAndTheSinkRunInWorkers() throws IOException {
    var sink = new JsonlDirectory(directory.resolve("out"));
    long before = ProcessHandle.current().children().count();
    Run copy =
        Run.of(
            "copy",
            "rust_range",
            "-o",
            "end=1000",
            "--isolated",
            "--to",
            "cpp_jsonl",
            "--to-option",
            sink.option());
    assertThat(copy.err()).startsWith("Copied 1,000 rows");
    assertThat(sink.sortedIds()).isEqualTo(LongStream.range(0, 1000).toArray());
    assertThat(Run.of("read", "rust_range", "-o", "end=3", "--isolated").lines())
        .isEqualTo(Run.of("read", "rust_range", "-o", "end=3").lines());
    assertThat(ProcessHandle.current().children().count() - before)
        .as("one worker for the source and two for the sink")
        .isEqualTo(3);
  }
}

package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.stream.Follower;
import dev.nativesource.stream.MicroBatchStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoredCheckpointTest {
  @TempDir Path directory;

  @Test
  void goingBackRepeatsRowsAndLosesNone() throws IOException {
    Path checkpoint = directory.resolve("checkpoint.json");
    var sink = new JsonlDirectory(directory.resolve("out"));
    followUpTo(100, sink, checkpoint);
    byte[] saved = Files.readAllBytes(checkpoint);
    followUpTo(200, sink, checkpoint);
    Files.write(checkpoint, saved);
    followUpTo(300, sink, checkpoint);
    assertThat(sink.sortedIds())
        .containsExactly(
            LongStream.concat(LongStream.range(0, 300), LongStream.range(100, 200))
                .sorted()
                .toArray());
  }

  private static void followUpTo(long end, JsonlDirectory out, Path checkpoint) throws IOException {
    try (NativeSource ids = open("rust_range", "end", end);
        NativeSource sink = open("cpp_jsonl", "path", out.path());
        var allocator = new RootAllocator();
        MicroBatchStream stream = ids.stream();
        var follower = Follower.open(stream, sink, checkpoint)) {
      assertThat(follower.copyNext(allocator)).isPresent();
    }
  }

  private static NativeSource open(String name, String option, Object value) {
    return NativeSource.open(name, Map.of(option, value.toString()), Launcher.discovery());
  }
}

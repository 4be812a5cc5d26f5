package dev.nativesource.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.spark.error.NativeSparkException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.streaming.checkpointing.CheckpointFileManager;

/** A file of ours in a stream's checkpoint: the line {@code v1}, and then a text. */
final class CheckpointFile {
  private static final String VERSION = "v1\n";

  private final Path file;
  private final CheckpointFileManager files;

  CheckpointFile(String directory, String name, SparkSession session) {
    file = new Path(directory, name);
    files = CheckpointFileManager.create(file.getParent(), session.sessionState().newHadoopConf());
  }

  Optional<String> read() {
    if (!files.exists(file)) {
      return Optional.empty();
    }
    try (InputStream in = files.open(file)) {
      String text = new String(in.readAllBytes(), UTF_8);
      if (!text.startsWith(VERSION)) {
        throw damaged("its first line to be v1");
      }
      return Optional.of(text.substring(VERSION.length()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Replaces the file in one step. */
  void write(String text) {
    files.mkdirs(file.getParent());
    var out = files.createAtomic(file, /* overwriteIfPossible= */ true);
    try {
      out.write((VERSION + text).getBytes(UTF_8));
      out.close();
    } catch (IOException e) {
      out.cancel();
      throw new UncheckedIOException(e);
    }
  }

  NativeSparkException damaged(String expected) {
    return new NativeSparkException(
        file + " is damaged or comes from a later release: expected " + expected);
  }
}

package dev.nativesource.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.version.Members;
import dev.nativesource.spark.version.SessionConf;
import dev.nativesource.spark.version.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** A file of ours in a stream's checkpoint: the line {@code v1}, and then a text. */
final class CheckpointFile {
  private static final String VERSION = "v1\n";

  private final Path file;

  /** Spark's manager of checkpoint files, whose class differs between releases. */
  private final Object files;

  CheckpointFile(String directory, String name, SparkSession session) {
    file = new Path(directory, name);
    files =
        Streams.checkpointFiles(
            file.getParent(), SessionConf.of(session).hadoop(session.sparkContext()));
  }

  Optional<String> read() {
    if (!(Boolean) Members.call(files, "exists", file)) {
      return Optional.empty();
    }
    try (var in = (InputStream) Members.call(files, "open", file)) {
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
    Members.call(files, "mkdirs", file.getParent());
    var out = (OutputStream) Members.call(files, "createAtomic", file, true);
    try {
      out.write((VERSION + text).getBytes(UTF_8));
      out.close();
    } catch (IOException e) {
      Members.call(out, "cancel");
      throw new UncheckedIOException(e);
    }
  }

  RuntimeException damaged(String expected) {
    return NativeSparkException.raise(
        file + " is damaged or comes from a later release: expected " + expected);
  }
}

package dev.nativesource.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.spark.error.NativeSparkException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Keeps a stream's initial offset in its checkpoint, as the line {@code v1} and then the offset.
 * Spark logs only the ends of batches, so a restart during the first would otherwise begin
 * somewhere else.
 */
record InitialOffsetFile(String checkpointLocation, SparkSession session) {
  private static final String VERSION = "v1\n";

  String readOrWrite(Supplier<String> offset) {
    var file = new Path(checkpointLocation, "initial-offset");
    try {
      FileSystem files = file.getFileSystem(session.sessionState().newHadoopConf());
      if (!files.exists(file)) {
        var draft = new Path(checkpointLocation, ".initial-offset." + UUID.randomUUID());
        byte[] bytes = (VERSION + offset.get()).getBytes(UTF_8);
        try (OutputStream out = files.create(draft)) {
          out.write(bytes);
        }
        if (!files.rename(draft, file)) {
          throw new IOException("Cannot rename " + draft + " to " + file);
        }
      }
      try (InputStream in = files.open(file)) {
        String text = new String(in.readAllBytes(), UTF_8);
        if (!text.startsWith(VERSION)) {
          throw new NativeSparkException(
              file + " is damaged or comes from a later release: expected its first line to be v1");
        }
        return text.substring(VERSION.length());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

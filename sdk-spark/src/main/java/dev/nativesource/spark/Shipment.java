package dev.nativesource.spark;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.io.FileIO;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import dev.nativesource.spark.hadoop.HadoopSettings;
import dev.nativesource.spark.version.SparkUtils;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Brings a source to the executors. A package travels as a broadcast, which needs no shared file
 * system and belongs to no session's class path. A plain library must be installed on each
 * executor.
 *
 * @param fullChecks whether a task checks every value that it reads
 * @param options those of the query, from which a task takes the secrets that its partition or
 *     factory lacks. They travel with the code of a stage, which Spark neither keeps nor shows.
 */
public record Shipment(
    String source,
    String sha256,
    @Nullable Broadcast<byte[]> contents,
    boolean fullChecks,
    HadoopSettings hadoop,
    Map<String, String> options,
    Errors errors)
    implements Serializable {
  /** On the driver, by SHA-256. Guarded by itself. */
  private static final Map<SparkContext, Map<String, Broadcast<byte[]>>> SENT = new WeakHashMap<>();

  /** On an executor, by SHA-256. */
  private static final Map<String, Path> RECEIVED = new ConcurrentHashMap<>();

  static Shipment of(
      SourceLibrary library,
      String sha256,
      SparkSession session,
      HadoopSettings hadoop,
      Map<String, String> given,
      Errors errors) {
    Map<String, String> options = Map.copyOf(given);
    SparkContext context = session.sparkContext();
    boolean fullChecks = Settings.fullChecks(session);
    if (library.form() == SourceLibrary.Form.LIBRARY || context.isLocal()) {
      return new Shipment(library.name(), sha256, null, fullChecks, hadoop, options, errors);
    }
    synchronized (SENT) {
      Broadcast<byte[]> contents =
          SENT.computeIfAbsent(context, unused -> new HashMap<>())
              .computeIfAbsent(
                  sha256,
                  unused ->
                      JavaSparkContext.fromSparkContext(context).broadcast(read(library.file())));
      return new Shipment(library.name(), sha256, contents, fullChecks, hadoop, options, errors);
    }
  }

  private static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the query's file systems, for the user of the calling task. */
  public HadoopFileIO files() {
    return new HadoopFileIO(hadoop.toConfiguration());
  }

  /** Returns where a task finds the source. The SDK checks its SHA-256 before it loads anything. */
  public Discovery discovery(FileIO files) {
    Settings.checkEnabled(source);
    Discovery discovery =
        Settings.processDiscovery()
            .withClassLoaders(List.of())
            .withFileIO(files)
            .withSecrets(options);
    return contents == null
        ? discovery
        : discovery.withPackages(
            List.of(RECEIVED.computeIfAbsent(sha256, unused -> store(contents.value()))));
  }

  @Override
  public String toString() {
    return "Shipment[" + source + "]";
  }

  private static Path store(byte[] bytes) {
    try {

      Path file = Files.createTempFile(SparkUtils.localDirectory(), "nativesource", ".sparkpkg");
      file.toFile().deleteOnExit();
      return Files.write(file, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

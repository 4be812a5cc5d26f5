package dev.nativesource.stream;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.nativesource.write.Epoch;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A checkpoint as a JSON file that one follower holds, and replaces atomically. */
final class CheckpointFile implements AutoCloseable {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
              DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

  /**
   * Closing any channel to a file drops the process's locks on it, so a second one is never opened.
   */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final Path directory;
  private final FileChannel lock;

  private CheckpointFile(Path file, Path directory, FileChannel lock) {
    this.file = file;
    this.directory = directory;
    this.lock = lock;
  }

  static CheckpointFile lock(Path path) throws IOException {
    // A link and its target are one checkpoint, with one lock.
    Path target = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    Path directory = requireNonNull(target.getParent());
    directory =
        (Files.isDirectory(directory) ? directory : Files.createDirectories(directory))
            .toRealPath();
    Path file = directory.resolve(target.getFileName());
    if (HELD.add(file)) {
      FileChannel channel = null;
      try {
        channel = FileChannel.open(Path.of(file + ".lock"), CREATE, WRITE);
        if (channel.tryLock() != null) {
          return new CheckpointFile(file, directory, channel);
        }
      } catch (IOException | RuntimeException e) {
        release(file, channel);
        throw e;
      }
      release(file, channel);
    }
    throw new IOException("Another follower is using the checkpoint " + path);
  }

  private static void release(Path file, @Nullable FileChannel channel) throws IOException {
    try {
      if (channel != null) {
        channel.close();
      }
    } finally {
      HELD.remove(file);
    }
  }

  @Nullable Checkpoint read() throws IOException {
    try {
      JsonNode json = JSON.readTree(Files.readAllBytes(file));
      if (!json.isObject()) {
        throw new IllegalArgumentException("it holds no JSON object");
      }
      if (number(json, "version") != VERSION) {
        throw new IOException(
            "The checkpoint "
                + file
                + " has format version "
                + json.get("version")
                + ", and this release reads version "
                + VERSION);
      }
      return new Checkpoint(
          new Epoch(text(json, "queryId"), number(json, "epoch")),
          new Offset(text(json, "start")),
          json.required("end").isNull() ? null : new Offset(text(json, "end")));
    } catch (NoSuchFileException e) {
      return null;
    } catch (JsonProcessingException | IllegalArgumentException e) {
      String problem =
          e instanceof JsonProcessingException syntax
              ? syntax.getOriginalMessage()
              : e.getMessage();
      throw new IOException("The checkpoint " + file + " is damaged: " + problem, e);
    }
  }

  private static long number(JsonNode json, String key) {
    JsonNode value = json.required(key);
    if (!value.isInt() && !value.isLong()) {
      throw new IllegalArgumentException("its " + key + " is not a whole number");
    }
    return value.longValue();
  }

  private static String text(JsonNode json, String key) {
    if (!json.required(key).isTextual()) {
      throw new IllegalArgumentException("its " + key + " is not a string");
    }
    return json.get(key).textValue();
  }

  /** Returns the checkpoint once it is on the disk. */
  Checkpoint write(Checkpoint checkpoint) throws IOException {
    JsonNode json =
        JSON.createObjectNode()
            .put("version", VERSION)
            .put("queryId", checkpoint.epoch().queryId())
            .put("epoch", checkpoint.epoch().id())
            .put("start", checkpoint.start().json())
            .put("end", checkpoint.end() == null ? null : checkpoint.end().json());
    Path draft =
        Files.writeString(
            Path.of(file + ".new"), json + "\n", CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    try (FileChannel entries = FileChannel.open(directory)) {
      entries.force(true);
    }
    return checkpoint;
  }

  @Override
  public void close() throws IOException {
    if (lock.isOpen()) {
      release(file, lock);
    }
  }
}

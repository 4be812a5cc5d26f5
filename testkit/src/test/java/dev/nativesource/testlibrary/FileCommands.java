package dev.nativesource.testlibrary;

import static java.util.stream.Collectors.joining;

import dev.nativesource.internal.wire.FileMessages;
import dev.nativesource.internal.wire.FileMessages.FileRequest;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Writes the test library's commands for the host's files. A handle numbers its files from 1. */
public final class FileCommands {
  private FileCommands() {}

  public static String request(Consumer<FileRequest.Builder> filling) {
    var request = FileRequest.newBuilder();
    filling.accept(request);
    return Commands.bytes(request.build().toByteArray());
  }

  /** Has the failure of a command fail its step. */
  public static String must(String command) {
    return "must " + command;
  }

  public static String inBackground(String... commands) {
    return "in_background " + Commands.text(String.join(" ", commands));
  }

  public static String status(String location) {
    return "file " + request(it -> it.getStatusBuilder().setLocation(location));
  }

  public static String list(String location, boolean recursive) {
    return "file "
        + request(it -> it.getListBuilder().setLocation(location).setRecursive(recursive));
  }

  public static String openFile(String location) {
    return openFile(FileMessages.Entry.newBuilder().setLocation(location));
  }

  public static String openFile(FileMessages.Entry.Builder entry) {
    return "file " + request(it -> it.getOpenBuilder().setFile(entry));
  }

  /** Takes an offset and a length for each range. */
  public static String readFile(long file, long... ranges) {
    var read = FileMessages.Read.newBuilder().setFile(file);
    var lengths = new StringBuilder();
    for (int i = 0; i < ranges.length; i += 2) {
      read.addOffsets(ranges[i]);
      lengths.append(' ').append(ranges[i + 1]);
    }
    return "file_read " + request(it -> it.setRead(read)) + " " + ranges.length / 2 + lengths;
  }

  public static String createFile(String location) {
    return "file " + request(it -> it.getCreateBuilder().setLocation(location));
  }

  public static String writeFile(long file, String... buffers) {
    return "file_write %s %d %s"
        .formatted(
            request(it -> it.getWriteBuilder().setFile(file)),
            buffers.length,
            Stream.of(buffers).map(Commands::text).collect(joining(" ")));
  }

  public static String finishFile(long file) {
    return "file " + request(it -> it.getFinishBuilder().setFile(file));
  }

  public static String closeFile(long file) {
    return "file " + request(it -> it.getCloseBuilder().setFile(file));
  }

  public static String rename(String from, String to) {
    return "file " + request(it -> it.getRenameBuilder().setFrom(from).setTo(to));
  }

  public static String delete(String location) {
    return "file " + request(it -> it.getDeleteBuilder().setLocation(location));
  }

  public static String describeStore(String location) {
    return "file " + request(it -> it.getDescribeStoreBuilder().setLocation(location));
  }
}

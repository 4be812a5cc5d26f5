package dev.nativesource.io;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Writes a hidden file, and moves it into place, because closing a channel always publishes its
 * bytes. A provider that cannot move in one step fails the finish.
 */
final class NioOutput implements OutputFile {
  private final Path target;
  private final Path hidden;
  private final WritableByteChannel channel;

  NioOutput(Path target) throws IOException {
    this.target = target;
    hidden = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
    channel = Files.newByteChannel(hidden, CREATE_NEW, WRITE);
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  @Override
  public void finish() throws IOException {
    ZipEntries.shielded(
        target,
        () -> {
          if (channel instanceof FileChannel file) {
            file.force(true);
          }
          channel.close();
          return Files.move(hidden, target, ATOMIC_MOVE, REPLACE_EXISTING);
        });
  }

  @Override
  public void abort() throws IOException {
    try {
      channel.close();
    } finally {
      Files.deleteIfExists(hidden);
    }
  }
}

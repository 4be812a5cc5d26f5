package dev.nativesource.worker.link;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.worker.ipc.BatchReader;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a host makes of a damaged worker's answer to NEXT. */
class LinkTest {
  @ParameterizedTest
  @CsvSource({
    "BATCH, ffffffff, with -1 bytes",
    "BATCH, 7fffffff, with 2147483647 bytes",
    "BATCH, 0000000100, a BATCH that is cut short",
    "BATCH, 000000080000000000200001, does not fit the shared memory",
    "BATCH, 00000008ffffffffffffffff, does not fit the shared memory",
    "BATCH, 000000080000000000000004, a batch that is cut short",
    "BATCH, 000000080000000000000040, does not start as one",
    "FAULT, 00000009000000000000000058, FAULT in place of BATCH",
    "OPEN, 00000000, OPEN in place of BATCH"
  })
  void aDamagedFrameIsRefused(Frame.Kind kind, String rest, String words, @TempDir Path directory)
      throws IOException {
    try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(null);
        SocketChannel worker = SocketChannel.open(server.getLocalAddress());
        SocketChannel host = server.accept();
        Window window = Window.map(directory.resolve("window"));
        var allocator = new RootAllocator()) {
      Files.delete(((UnixDomainSocketAddress) server.getLocalAddress()).getPath());
      byte number = (byte) List.of(Frame.Kind.values()).indexOf(kind);
      worker.write(ByteBuffer.wrap(new byte[] {number}));
      worker.write(ByteBuffer.wrap(HexFormat.of().parseHex(rest)));
      Link link = Link.toWorker(host, _ -> {});
      assertThatThrownBy(
              () -> Incoming.next(BatchReader.ofWorker(List.of(), allocator), link, window))
          .isInstanceOf(ProtocolException.class)
          .hasMessageContaining(words);
    }
  }
}

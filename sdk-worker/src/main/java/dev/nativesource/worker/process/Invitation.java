package dev.nativesource.worker.process;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Optional;

/**
 * How a channel between a parent and its child comes about. The child never listens. The parent
 * listens on a Unix socket, in a directory that only its user can enter, until one peer has shown
 * the secret that it gave to the child. It welcomes that peer, and removes the directory.
 */
final class Invitation {
  private static final int SECRET_BYTES = 16;

  private Invitation() {}

  /**
   * Returns the parent's end of a new channel.
   *
   * @throws IOException if the child is gone, or this thread is interrupted
   * @throws Fault if the cause is in this process, and the child is none the worse
   */
  static SocketChannel extend(OutputStream toChild) throws IOException {
    byte[] secret = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(secret);
    // The path of java.io.tmpdir may be too long for a socket.
    Path sockets = Path.of(System.getProperty("jdk.net.unixdomain.tmpdir", "/tmp"));
    Path directory = locally(() -> Files.createTempDirectory(sockets, "nativesource"));
    Path file = directory.toAbsolutePath().resolve("socket");
    try (var server = locally(() -> ServerSocketChannel.open(StandardProtocolFamily.UNIX))) {
      locally(() -> server.bind(UnixDomainSocketAddress.of(file)));
      var invitation = new DataOutputStream(toChild);
      invitation.writeUTF(file.toString());
      invitation.write(secret);
      invitation.flush();
      while (true) {
        SocketChannel peer = locally(server::accept);
        if (welcome(peer, secret)) {
          return peer;
        }
      }
    } finally {
      Files.deleteIfExists(file);
      Files.deleteIfExists(directory);
    }
  }

  private static boolean welcome(SocketChannel peer, byte[] secret) throws IOException {
    boolean welcomed = false;
    try {
      byte[] shown = Channels.newInputStream(peer).readNBytes(SECRET_BYTES);
      welcomed = MessageDigest.isEqual(shown, secret) && peer.write(ByteBuffer.allocate(1)) == 1;
      return welcomed;
    } finally {
      if (!welcomed) {
        peer.close();
      }
    }
  }

  private interface Step<T> {
    T run() throws IOException;
  }

  private static <T> T locally(Step<T> step) throws ClosedChannelException {
    try {
      return step.run();
    } catch (ClosedChannelException interrupted) {
      throw interrupted;
    } catch (IOException e) {
      throw new Fault(ErrorCode.JVM_MISCONFIGURED, "cannot open a socket for its worker: " + e, e);
    }
  }

  /** Returns the child's end, or nothing if the parent could not take the connection after all. */
  static Optional<SocketChannel> accept(InputStream fromParent) throws IOException {
    var invitation = new DataInputStream(fromParent);
    String file = invitation.readUTF();
    byte[] secret = invitation.readNBytes(SECRET_BYTES);
    SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      channel.connect(UnixDomainSocketAddress.of(file));
      channel.write(ByteBuffer.wrap(secret));
      if (channel.read(ByteBuffer.allocate(1)) == 1) {
        return Optional.of(channel);
      }
    } catch (IOException e) {
      System.err.println("Could not connect to " + file + ": " + e);
    }
    channel.close();
    return Optional.empty();
  }
}

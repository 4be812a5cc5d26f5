package dev.nativesource.worker.process;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.SecureRandom;

/**
 * How a channel between a parent and its child comes about. The child never listens. The parent
 * listens on a Unix socket until one peer has shown the secret that it gave to the child, and then
 * removes that socket's file.
 */
final class Invitation {
  private static final int SECRET_BYTES = 16;

  private Invitation() {}

  static SocketChannel extend(OutputStream toChild) throws IOException {
    byte[] secret = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(secret);
    // The JDK picks a path that is short enough for a socket, which java.io.tmpdir may not be.
    try (var server = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(null)) {
      Path file = ((UnixDomainSocketAddress) server.getLocalAddress()).getPath();
      try {
        var invitation = new DataOutputStream(toChild);
        invitation.writeUTF(file.toString());
        invitation.write(secret);
        invitation.flush();
        while (true) {
          SocketChannel peer = server.accept();
          byte[] shown = Channels.newInputStream(peer).readNBytes(SECRET_BYTES);
          if (MessageDigest.isEqual(shown, secret)) {
            return peer;
          }
          peer.close();
        }
      } finally {
        Files.deleteIfExists(file);
      }
    }
  }

  static SocketChannel accept(InputStream fromParent) throws IOException {
    var invitation = new DataInputStream(fromParent);
    String file = invitation.readUTF();
    byte[] secret = invitation.readNBytes(SECRET_BYTES);
    SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(file));
    channel.write(ByteBuffer.wrap(secret));
    return channel;
  }
}

package dev.nativesource.internal.check.run;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/**
 * What a worker tells its supervisor. A channel carries the target and one job to the worker, and
 * then events back, each as its tag and its data. Both ends are the same build.
 */
final class Event {
  /** The text of a request, and the scan or null. */
  static final int REQUEST = 1;

  /** The name of a call into the library. */
  static final int ENTER = 2;

  static final int LEAVE = 3;

  /** The outcome, which ends the channel. */
  static final int OUTCOME = 4;

  /** The names of the secret options. */
  static final int SECRETS = 5;

  private static final ObjectInputFilter OURS =
      ObjectInputFilter.Config.createFilter("dev.nativesource.**;java.lang.*;java.util.*;!*");

  private Event() {}

  static ObjectInputStream input(SocketChannel channel) throws IOException {
    var in = new ObjectInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
    in.setObjectInputFilter(OURS);
    return in;
  }

  static ObjectOutputStream output(SocketChannel channel) throws IOException {
    return new ObjectOutputStream(new BufferedOutputStream(Channels.newOutputStream(channel)));
  }
}

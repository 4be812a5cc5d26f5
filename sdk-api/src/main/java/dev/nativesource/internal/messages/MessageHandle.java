package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.Handle;
import java.util.Locale;

/** A handle whose calls are messages. */
public abstract class MessageHandle implements Handle {
  final Channel channel;

  MessageHandle(Channel channel) {
    this.channel = channel;
  }

  /** Returns the raw access that the conformance checker tests the wire with. */
  public final Channel channel() {
    return channel;
  }

  @Override
  public final String kind() {
    return channel.object().name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  @Override
  public final boolean isLost() {
    return channel.isLost();
  }

  @Override
  public final void close() {
    channel.close();
  }
}

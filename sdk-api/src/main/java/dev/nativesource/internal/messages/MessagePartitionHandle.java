package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.PartitionHandle;
import dev.nativesource.spi.BatchStream;
import org.apache.arrow.memory.BufferAllocator;

/** A {@code PartitionReader}. */
public final class MessagePartitionHandle extends MessageTaskHandle implements PartitionHandle {
  MessagePartitionHandle(Channel channel) {
    super(channel);
  }

  @Override
  public BatchStream read(BufferAllocator allocator) {
    return channel.read(allocator);
  }
}

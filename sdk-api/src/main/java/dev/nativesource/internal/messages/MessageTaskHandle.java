package dev.nativesource.internal.messages;

import dev.nativesource.internal.driver.TaskHandle;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import java.util.Map;

/** What a {@code PartitionReader} and a {@code DataWriter} have in common. */
abstract class MessageTaskHandle extends MessageHandle implements TaskHandle {
  MessageTaskHandle(Channel channel) {
    super(channel);
  }

  @Override
  public boolean hasMetrics() {
    return channel.has(Extension.EXTENSION_METRICS);
  }

  @Override
  public Map<String, Long> metrics() {
    return channel.call(
        CallRequestCompanion.newBuilder()
            .setReportMetrics(Extensions.ReportMetrics.getDefaultInstance()),
        reply -> reply.getReportMetrics().getValuesMap());
  }
}

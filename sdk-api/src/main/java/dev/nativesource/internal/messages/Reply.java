package dev.nativesource.internal.messages;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.driver.SchemaLimits;
import dev.nativesource.internal.protobuf.InvalidProtocolBufferException;
import dev.nativesource.internal.protobuf.Parser;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.spi.Fault;
import java.util.List;

/** The bytes of a reply to a call, read as the version 1 envelope and as its companion. */
record Reply(CallReply envelope, CallReplyCompanion companion) {
  /** Decodes the reply to a call, which is a case of either request's oneof. */
  static Reply to(Enum<?> call, byte[] bytes) {
    var reply =
        new Reply(parse(CallReply.parser(), bytes), parse(CallReplyCompanion.parser(), bytes));
    for (String answered :
        List.of(reply.envelope.getReplyCase().name(), reply.companion.getReplyCase().name())) {
      if (!answered.equals(CallReply.ReplyCase.REPLY_NOT_SET.name())
          && !answered.equals(call.name())) {
        throw Fault.violation("expected a reply to " + call + " but found one to " + answered);
      }
    }
    return reply;
  }

  static <T> T parse(Parser<T> parser, byte[] reply) {
    try {
      return parser.parseFrom(reply);
    } catch (InvalidProtocolBufferException e) {
      // Only schemas nest, and protobuf has no exception type for its own limit.
      if (String.valueOf(e.getMessage()).contains("levels of nesting")) {
        throw SchemaLimits.tooDeep("the schema");
      }
      throw new Fault(
          ErrorCode.CONTRACT_VIOLATED, "its reply cannot be decoded: " + e.getMessage(), e);
    }
  }
}

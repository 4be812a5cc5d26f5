package dev.nativesource.testlibrary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.internal.protobuf.Message;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.internal.wire.Messages.PredicateUse;
import dev.nativesource.internal.wire.Messages.PushLimitReply;
import dev.nativesource.internal.wire.Messages.PushPredicatesReply;
import java.util.HexFormat;
import java.util.List;

/** Writes the commands of the test library that take bytes. Its README lists them all. */
public final class Commands {
  private Commands() {}

  public static String bytes(byte[] bytes) {
    return bytes == null ? "-" : "x" + HexFormat.of().formatHex(bytes);
  }

  public static String text(String text) {
    return bytes(text == null ? null : text.getBytes(UTF_8));
  }

  public static String reply(Message.Builder message) {
    return "reply " + bytes(message.build().toByteArray());
  }

  /** Replies with an envelope and its companion. */
  public static String reply(Message.Builder envelope, Message.Builder companion) {
    var both = envelope.build().toByteString().concat(companion.build().toByteString());
    return "reply " + bytes(both.toByteArray());
  }

  public static String replyExtensions(Extension... extensions) {
    return reply(OpenReplyCompanion.newBuilder().addAllExtensions(List.of(extensions)));
  }

  public static String replyUses(PredicateUse... uses) {
    var answer = PushPredicatesReply.newBuilder().addAllUses(List.of(uses));
    return reply(CallReply.newBuilder().setPushPredicates(answer));
  }

  public static String replyLimitApplied() {
    return reply(CallReply.newBuilder().setPushLimit(PushLimitReply.newBuilder().setApplied(true)));
  }

  public static String fail(String message) {
    return "fail 5 " + text(message);
  }

  public static String log(int level, String message) {
    return "log " + level + " " + text(message);
  }

  /** Sends a batch of these columns. */
  public static String batch(RawArray... columns) {
    return send(RawArrays.struct(columns));
  }

  /** Sends this array as the batch's own struct. */
  public static String send(RawArray batch) {
    return "batch " + batch.arrayScript();
  }

  /** Opens a source that reads, writes and has a file format, and whose password is a secret. */
  public static String replySecretPassword(Extension... others) {
    return reply(
        Messages.OpenReply.newBuilder()
            .addCapabilities(Messages.Capability.CAPABILITY_BATCH_READ)
            .addCapabilities(Messages.Capability.CAPABILITY_BATCH_WRITE),
        OpenReplyCompanion.newBuilder()
            .addExtensions(Extension.EXTENSION_SECRETS)
            .addSecretOptions("password")
            .addExtensions(Extension.EXTENSION_FILE_FORMAT)
            .setFileFormat(Extensions.FileFormat.newBuilder().setReadable(true).setWritable(true))
            .addAllExtensions(List.of(others)));
  }
}

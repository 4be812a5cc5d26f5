package dev.nativesource.internal.check.host;

import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protobuf.Descriptors.FieldDescriptor;
import dev.nativesource.internal.protobuf.Message;
import dev.nativesource.internal.protobuf.UnknownFieldSet;
import java.util.List;

/** What a later version of the messages might add. */
final class UnknownFields {
  static final int EXTENSION = 900;

  /** One of each wire type, between the numbers of version 1 and those of the companions. */
  private static final UnknownFieldSet FIELDS =
      UnknownFieldSet.newBuilder()
          .addField(900, UnknownFieldSet.Field.newBuilder().addVarint(-1).build())
          .addField(901, UnknownFieldSet.Field.newBuilder().addFixed64(-1).build())
          .addField(
              902,
              UnknownFieldSet.Field.newBuilder()
                  .addLengthDelimited(ByteString.fromHex("ff00ff"))
                  .build())
          .addField(903, UnknownFieldSet.Field.newBuilder().addFixed32(-1).build())
          .build();

  private UnknownFields() {}

  /** Adds them to a message and to every message inside it. */
  static Message addTo(Message message) {
    Message.Builder builder = message.toBuilder().setUnknownFields(FIELDS);
    message
        .getAllFields()
        .forEach(
            (field, value) -> {
              if (value instanceof Message inner) {
                builder.setField(field, addTo(inner));
              } else if (field.getType() == FieldDescriptor.Type.MESSAGE && !field.isMapField()) {
                builder.setField(
                    field,
                    ((List<?>) value).stream().map(inner -> addTo((Message) inner)).toList());
              }
            });
    return builder.build();
  }
}

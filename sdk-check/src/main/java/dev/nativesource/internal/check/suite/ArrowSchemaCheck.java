package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.messages.MessageSourceHandle;
import dev.nativesource.internal.messages.SchemaCodec;
import dev.nativesource.internal.protobuf.InvalidProtocolBufferException;
import dev.nativesource.internal.protobuf.Message;
import dev.nativesource.internal.wire.Extensions;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Extensions.CallRequestCompanion;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Compares the two forms in which a source with Arrow's types gives its columns. */
final class ArrowSchemaCheck {
  private final SourceUnderTest subject;
  private final MessageSourceHandle source;
  private int compared;

  private ArrowSchemaCheck(SourceUnderTest subject, MessageSourceHandle source) {
    this.subject = subject;
    this.source = source;
  }

  static String run(SourceUnderTest subject) {
    Declarations declared = subject.declared();
    declared.require(Extension.EXTENSION_ARROW_TYPES);
    subject.trace().request("open the source");
    try (MessageSourceHandle source = subject.host().driver().openSource(declared.source())) {
      var check = new ArrowSchemaCheck(subject, source);
      if (declared.plansReads() && subject.target().schema() == null) {
        check.compareTable();
      }
      if (declared.readsFiles()) {
        LocalPaths.dataFiles(declared.source().options(), 1).forEach(check::compareFile);
      }
      if (check.compared == 0) {
        throw new SkipException("it infers no schema");
      }
      return "both forms of " + Counts.of(check.compared, "schema");
    }
  }

  private void compareTable() {
    subject.trace().request("infer the schema");
    var request = Messages.CallRequest.newBuilder();
    request.setInferSchema(Messages.InferSchema.getDefaultInstance());
    compare(source.inferSchema(), "InferSchema", request.build());
  }

  private void compareFile(Path file) {
    subject.trace().request("infer the schema of the file " + file.getFileName());
    var paths = Extensions.InferFileSchema.newBuilder().addPaths(file.toAbsolutePath().toString());
    var request = CallRequestCompanion.newBuilder().setInferFileSchema(paths);
    compare(
        source.inferFileSchema(List.of(file.toAbsolutePath().toString())),
        "InferFileSchema",
        request.build());
  }

  /** The driver keeps only the Arrow form of a reply, so the call is made again for the other. */
  private void compare(Optional<SourceSchema> inferred, String call, Message request) {
    byte[] reply = subject.trace().call(call, () -> source.channel().send(request.toByteArray()));
    try {
      CallReplyCompanion companion = CallReplyCompanion.parseFrom(reply);
      Messages.StructType basic =
          companion.hasInferFileSchema()
              ? companion.getInferFileSchema().getSchema()
              : Messages.CallReply.parseFrom(reply).getInferSchema().getSchema();
      int columns = companion.getArrowSchema().getFieldsCount();
      if (columns != basic.getFieldsCount()) {
        throw Fault.violation(
            "its ArrowSchema has %s, but its StructType has %d"
                .formatted(Counts.of(columns, "column"), basic.getFieldsCount()));
      }
      inferred.ifPresent(
          schema -> compare(schema, SchemaCodec.fromBytes(basic.toByteString(), true)));
    } catch (InvalidProtocolBufferException e) {
      throw Fault.violation("its second reply cannot be decoded: " + e.getMessage());
    }
  }

  private void compare(SourceSchema arrow, SourceSchema basic) {
    if (arrow.columns().size() != basic.columns().size()) {
      throw Fault.violation("it infers other columns a second time");
    }
    for (int i = 0; i < arrow.columns().size(); i++) {
      Column column = arrow.columns().get(i);
      Column expected = column.basic();
      Column found = basic.columns().get(i);
      // A library may give up on a whole column, or on just the part that has no basic form.
      boolean agrees =
          (expected.isSupported() || found.isSupported())
              ? expected.equals(found)
              : expected.withType(found.type()).equals(found);
      if (!agrees) {
        throw Fault.violation(
            "its ArrowSchema has the column (%s), so expected (%s) in its StructType but found (%s)"
                .formatted(column, expected, found));
      }
    }
    compared++;
  }
}

package dev.nativesource.testlibrary;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.wire.Extensions.ArrowSchema;
import dev.nativesource.internal.wire.Extensions.CallReplyCompanion;
import dev.nativesource.internal.wire.Messages.CallReply;
import dev.nativesource.internal.wire.Messages.InferSchemaReply;
import dev.nativesource.internal.wire.Messages.StructType;
import dev.nativesource.schema.Column;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** The options that tell the test library what to do, with a ledger of their own. */
public final class Script {
  private final Map<String, String> options = new HashMap<>();
  private final String ledger = UUID.randomUUID().toString();
  private Discovery discovery = TestLibrary.discovery();

  public Script() {
    options.put("ledger", ledger);
  }

  public Script option(String key, Object value) {
    options.put(key, value.toString());
    return this;
  }

  /** Uses another build or copy of the library. */
  public Script in(Discovery discovery) {
    this.discovery = discovery;
    return this;
  }

  /** Sets the commands of a step, such as {@code plan_partitions}. */
  public Script on(String step, String... commands) {
    return option("on." + step, String.join(" ", commands));
  }

  /** Sets the schema that the source reports, with Arrow's types if it is not basic. */
  public Script declares(Column... columns) {
    StructType basic = WireSchemas.of(List.of(columns));
    return Stream.of(columns).allMatch(Script::isBasic)
        ? declares(basic)
        : declares(basic, WireSchemas.arrow(List.of(columns)));
  }

  private static boolean isBasic(Column column) {
    return column.equals(column.basic());
  }

  public Script declares(StructType basic, ArrowSchema schema) {
    var answer = InferSchemaReply.newBuilder().setSchema(basic);
    return withArrowTypes()
        .on(
            "infer_schema",
            Commands.reply(
                CallReply.newBuilder().setInferSchema(answer),
                CallReplyCompanion.newBuilder().setArrowSchema(schema)));
  }

  /** Takes up the extensions for encodings and for Arrow's types. */
  public Script withArrowTypes() {
    return option("extensions", "1 7");
  }

  public Script declares(StructType schema) {
    var answer = InferSchemaReply.newBuilder().setSchema(schema);
    return on("infer_schema", Commands.reply(CallReply.newBuilder().setInferSchema(answer)));
  }

  /** Sets the schema of the streams. */
  public Script arrowSchema(RawArray batch) {
    return option("arrow_schema", batch.schemaScript());
  }

  /** Has each partition send these batches, under the schema of the first. */
  public Script sends(RawArray... batches) {
    return arrowSchema(batches[0]).stream(
        Arrays.stream(batches).map(Commands::send).toArray(String[]::new));
  }

  /** Sets the commands of every partition's stream. */
  public Script stream(String... commands) {
    return option("stream", String.join(" ", commands));
  }

  /** Sets the commands of one partition's stream. */
  public Script stream(int partition, String... commands) {
    return option("stream." + partition, String.join(" ", commands));
  }

  public Map<String, String> options() {
    return Map.copyOf(options);
  }

  public NativeSource open() {
    return NativeSource.open(TestLibrary.NAME, options, discovery);
  }

  /** Asks the library what it has seen of this script so far. */
  public Ledger ledger() {
    return Ledger.read(ledger, discovery);
  }
}

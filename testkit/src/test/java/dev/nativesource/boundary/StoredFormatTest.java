package dev.nativesource.boundary;

import static dev.nativesource.write.WriteMode.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.internal.protocol.StoredFormat;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.scan.Partition;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.CommitMessage;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.TaskWriterFactory;
import dev.nativesource.write.Writer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Values that users store. The bytes here are version 1, and must never be regenerated. */
class StoredFormatTest extends SinkTest {
  private static final byte[] PARTITION =
      HexFormat.of()
          .parseHex(
              "4e5350010a1b0a0c746573745f6c69627261727912072f6c69622e736f1a0230301205737461"
                  + "74651a0a0a080a026964120232002201002a7c7b2274797065223a2266756e6374696f6e222c"
                  + "226e616d65223a223e222c226368696c6472656e223a5b7b2274797065223a22636f6c756d6e"
                  + "222c226e616d65223a5b226964225d7d2c7b2274797065223a226c69746572616c222c226461"
                  + "746154797065223a22626967696e74222c2276616c7565223a317d5d7d300238034201333736"
                  + "2257");
  private static final byte[] FACTORY =
      HexFormat.of()
          .parseHex(
              "4e5346010a1b0a0c746573745f6c69627261727912072f6c69622e736f1a0230301205737461"
                  + "74651a0a0a080a026964120232002007b20d1ee3");
  private static final byte[] MESSAGE =
      HexFormat.of().parseHex("4e5343010a0c746573745f6c6962726172791007180320092a03332f30b0adf74b");

  @Test
  void aStoredPartitionKeepsItsFilterAndLimit() {
    assertThat(Partition.fromBytes(PARTITION).index()).isEqualTo(3);
    var stored = StoredFormat.PARTITION.decode(Stored.Partition.parser(), PARTITION);
    assertThat(stored.getReaderState().toStringUtf8()).isEqualTo("state");
    assertThat(
            List.of(
                stored.getOrigin().getSource(),
                stored.getOrigin().getFile(),
                stored.getOrigin().getSha256()))
        .containsExactly("test_library", "/lib.so", "00");

    // Only the build that planned a partition may read it, so today's build is put in its place.
    byte[] today = open(ids().stream(3, idBatch(0, 9))).scan().partitions().get(0).toBytes();
    var planned = StoredFormat.PARTITION.decode(Stored.Partition.parser(), today);
    var moved =
        stored.toBuilder().setOrigin(planned.getOrigin()).setReaderState(planned.getReaderState());
    assertThat(
            Rows.firstColumn(
                Partition.fromBytes(StoredFormat.PARTITION.encode(moved.build())).open(allocator)))
        .isEqualTo(idRange(2, 4));
  }

  @Test
  void aStoredFactoryAndMessageStayReadable() {
    var factory = TaskWriterFactory.fromBytes(FACTORY);
    assertThat(factory.schema()).isEqualTo(IDS);
    assertThat(factory).hasToString("TaskWriterFactory[test_library, epoch 7]");
    assertThat(
            StoredFormat.TASK_WRITER_FACTORY
                .decode(Stored.TaskWriterFactory.parser(), factory.toBytes())
                .getWriterState()
                .toStringUtf8())
        .isEqualTo("state");

    var message = CommitMessage.fromBytes(MESSAGE);
    assertThat(message.partitionId()).isEqualTo(3);
    assertThat(message.rowCount()).isEqualTo(9);
    Script sink = sink();
    try (Writer writer = open(sink).writer(IDS, APPEND, new Epoch("query", 7))) {
      writer.commit(List.of(message));
    }
    assertThat(tasks(commitOf(sink).getMessagesList())).containsExactly("3/0");
  }

  @Test
  void javaSerializationCarriesAWrite() throws Exception {
    Script sink = sink();
    try (Writer writer = open(sink).writer(IDS, APPEND)) {
      var factory = (TaskWriterFactory) copy(writer.taskFactory());
      writer.commit(List.of((CommitMessage) copy(finish(factory, 0, 1))));
    }
    assertThat(tasks(commitOf(sink).getMessagesList())).containsExactly("0/1");
  }

  static Object copy(Serializable value) throws Exception {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  @Test
  void otherBytesAreRefused() {
    byte[] later = MESSAGE.clone();
    later[3] = 2;
    assertThatThrownBy(() -> CommitMessage.fromBytes(later))
        .hasMessageContaining("format version 2");
    assertThatThrownBy(() -> CommitMessage.fromBytes(FACTORY))
        .hasMessageContaining("not a NativeSource commit message");
    assertThatThrownBy(
            () -> TaskWriterFactory.fromBytes(Arrays.copyOf(FACTORY, FACTORY.length - 2)))
        .hasMessageContaining("damaged or cut short");
  }
}

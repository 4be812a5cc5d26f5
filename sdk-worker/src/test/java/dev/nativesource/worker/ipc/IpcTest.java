package dev.nativesource.worker.ipc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import dev.nativesource.testlibrary.RawArrays;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The messages are Arrow's, and no damage to them leads a reader out of its buffers. */
class IpcTest {
  private static final ArrowType.Int INT = new ArrowType.Int(32, true);
  private static final String LONG_TEXT = "longer than a view";
  private static final List<Field> FIELDS =
      List.of(
          Field.nullable("flag", ArrowType.Bool.INSTANCE),
          Field.nullable("text", ArrowType.Utf8.INSTANCE),
          Field.nullable("view", ArrowType.Utf8View.INSTANCE),
          nested("list", ArrowType.List.INSTANCE),
          nested("pair", new ArrowType.FixedSizeList(2)),
          nested("struct", ArrowType.Struct.INSTANCE),
          Field.nullable("nothing", ArrowType.Null.INSTANCE),
          new Field(
              "word",
              new FieldType(true, ArrowType.Utf8.INSTANCE, new DictionaryEncoding(0, false, INT)),
              List.of()));

  private final BufferAllocator allocator = new RootAllocator(1 << 24);
  private final BatchMemory memory = new BatchMemory(allocator);
  private final byte[] schema = Schemas.encode(FIELDS);
  private byte[] batch;

  private static Field nested(String name, ArrowType type) {
    return new Field(name, FieldType.nullable(type), List.of(Field.nullable("n", INT)));
  }

  private ArrowBuf buffer(byte[] bytes) {
    ArrowBuf buffer = memory.allocate(bytes.length);
    buffer.setBytes(0, bytes);
    return buffer;
  }

  private ArrowBuf ints(long... values) {
    return buffer(RawArrays.pack(4, values));
  }

  private static ArrayData array(int length, List<ArrowBuf> buffers, ArrayData... children) {
    return new ArrayData(length, 0, null, buffers, List.of(children), null);
  }

  @BeforeEach
  void writeBatch() throws IOException {
    ArrayData text = array(2, List.of(ints(0, 1, 3), buffer("abc".getBytes(UTF_8))));
    ArrayData four = array(4, List.of(ints(1, 2, 3, 4)));
    ArrowBuf views = ints(1, 'x', 0, 0, LONG_TEXT.length(), 0x676e6f6c, 0, 0);
    List<ArrayData> columns =
        List.of(
            new ArrayData(
                2, 1, buffer(new byte[] {1}), List.of(buffer(new byte[] {1})), List.of(), null),
            text,
            array(2, List.of(views, buffer(LONG_TEXT.getBytes(UTF_8)))),
            array(2, List.of(ints(0, 1, 4)), four),
            array(2, List.of(), four),
            array(2, List.of(), array(2, List.of(ints(5, 6)))),
            ArrayData.nulls(2),
            new ArrayData(2, 0, null, List.of(ints(1, 0)), List.of(), text));
    var sink = new Sink();
    try (var writer = new BatchWriter(FIELDS)) {
      writer.write(new Batch(2, columns, new BatchMemory(allocator)), sink);
    }
    batch = sink.out.toByteArray();
  }

  @AfterEach
  void noMemoryIsLeftOver() {
    memory.close();
    allocator.close();
  }

  @Test
  void arrowsOwnReaderReadsTheStream() throws IOException {
    byte[] stream =
        ByteBuffer.allocate(schema.length + batch.length).put(schema).put(batch).array();
    try (var reader = new ArrowStreamReader(new ByteArrayInputStream(stream), allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(reader.getVectorSchemaRoot().contentToTSVString().lines().skip(1))
          .containsExactly(
              "true\ta\tx\t[1]\t[1,2]\t{\"n\":5}\tnull\t1",
              "null\tbc\t" + LONG_TEXT + "\t[2,3,4]\t[3,4]\t{\"n\":6}\tnull\t0");
      assertThat(reader.lookup(0).getVector()).hasToString("[a, bc]");
    }
  }

  @Test
  void aDamagedStreamIsRefusedOrStaysInBounds() throws IOException {
    assertThat(isAccepted(schema, batch)).isTrue();
    var random = new Random(3);
    List<Boolean> outcomes = new ArrayList<>();
    for (byte[] message : List.of(schema, batch)) {
      for (int at = 0; at < message.length; at++) {
        byte sound = message[at];
        for (int damage : new int[] {0, -1, 127, sound + 1, sound - 4, random.nextInt()}) {
          message[at] = (byte) damage;
          outcomes.add(isAccepted(schema, batch));
        }
        message[at] = sound;
      }
    }
    assertThat(outcomes).contains(true, false);
  }

  @Test
  void whatBatchesShareIsSentOnlyWhenItChanges() throws IOException {
    var encoded = new FieldType(true, INT, new DictionaryEncoding(0, false, INT));
    var word = new Field("word", encoded, List.of());
    List<Field> fields =
        List.of(
            word, new Field("lists", FieldType.nullable(new ArrowType.ListView()), List.of(word)));
    int large = 10_000;
    List<Integer> copies = new ArrayList<>();
    try (var writer = new BatchWriter(fields);
        var reader = BatchReader.ofWorker(fields, allocator)) {
      ArrowBuf indices = memory.allocateZeros(4L * large);
      for (int value : new int[] {7, 8}) {
        ArrowBuf values = memory.allocateZeros(4L * large);
        values.setInt(0, value);
        ArrayData dictionary = array(large, List.of(values));
        var words = new ArrayData(large, 0, null, List.of(indices), List.of(), dictionary);
        for (int row = 0; row < 3; row++) {
          List<ArrayData> columns =
              List.of(
                  new ArrayData(1, 0, null, List.of(ints(row)), List.of(), dictionary),
                  array(1, List.of(ints(row), ints(1)), words));
          var sink = new Sink();
          writer.write(new Batch(1, columns, new BatchMemory(allocator)), sink);
          copies.add(sink.out.size() / (4 * large));
          try (Batch read = reader.read(new Source(sink.out.toByteArray()))) {
            assertThat(read.columns().get(0).buffer(0).getInt(0)).isEqualTo(row);
            assertThat(read.columns().get(0).dictionary().buffer(0).getInt(0)).isEqualTo(value);
            assertThat(read.columns().get(1).child(0).dictionary().buffer(0).getInt(0))
                .isEqualTo(value);
          }
        }
      }
    }
    assertThat(copies).containsExactly(3, 0, 0, 3, 0, 0);
  }

  @Test
  void aBatchWithADictionaryIsHeldUntilTheNextIsWritten() throws IOException {
    ArrayData text = array(1, List.of(ints(0, 1), buffer(new byte[] {'a'})));
    var words = new ArrayData(1, 0, null, List.of(ints(0)), List.of(), text);
    List<BatchMemory> held = List.of(new BatchMemory(allocator), new BatchMemory(allocator));
    try (var writer = new BatchWriter(List.of(FIELDS.getLast()))) {
      for (BatchMemory own : held) {
        own.allocate(8);
        writer.write(new Batch(1, List.of(words), own), new Sink());
      }
      assertThat(held).extracting(BatchMemory::size).containsExactly(0L, 8L);
    }
    assertThat(held.getLast().size()).isZero();
  }

  @Test
  void viewsTakeOnlyTheirOwnValuesAlong() throws IOException {
    List<Field> fields = List.of(FIELDS.get(2));
    ArrowBuf data = memory.allocateZeros(100_000);
    data.setBytes(50_000, LONG_TEXT.getBytes(UTF_8));
    ArrowBuf views = ints(1, 'x', 0, 0, 99, 0, 99, 99, LONG_TEXT.length(), 0x676e6f6c, 1, 50_000);
    var slice =
        new ArrayData(3, 1, buffer(new byte[] {5}), List.of(views, ints(0), data), List.of(), null);
    var sink = new Sink();
    sink.write(Schemas.encode(fields));
    try (var writer = new BatchWriter(fields)) {
      writer.write(new Batch(3, List.of(slice), new BatchMemory(allocator)), sink);
    }
    assertThat(sink.out.size()).isLessThan(1000);
    var stream = new ByteArrayInputStream(sink.out.toByteArray());
    try (var reader = new ArrowStreamReader(stream, allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      assertThat(reader.getVectorSchemaRoot().contentToTSVString().lines().skip(1))
          .containsExactly("x", "null", LONG_TEXT);
    }
  }

  private boolean isAccepted(byte[] schema, byte[] bytes) throws IOException {
    try {
      List<Field> fields = Schemas.decode(schema);
      try (var reader = BatchReader.ofWorker(fields, allocator);
          Batch read = reader.read(new Source(bytes))) {
        for (int i = 0; i < fields.size(); i++) {
          visit(Layout.of(fields.get(i), ""), read.columns().get(i), 0, read.rowCount());
        }
      }
      return true;
    } catch (ProtocolException | Fault | OutOfMemoryException refused) {
      assertThat(refused.getMessage()).isNotBlank();
      return false;
    }
  }

  /** Follows every offset as an engine would, but through calls that throw when out of bounds. */
  private static void visit(Layout layout, ArrayData data, long from, long to) {
    assertThat(0 <= from && from <= to && to <= data.length()).isTrue();
    int width = layout.width();
    for (long row = from; row < to && layout.shape() != Layout.Shape.NULL; row++) {
      if (data.validity() != null && (data.validity().getByte(row / 8) >> row % 8 & 1) == 0) {
        continue;
      }
      switch (layout.shape()) {
        case BITS -> data.buffer(0).checkBytes(row / 8, row / 8 + 1);
        case FIXED_WIDTH, LIST_VIEW -> data.buffer(0).checkBytes(row * width, (row + 1) * width);
        case BYTES ->
            data.buffer(1).checkBytes(offset(data, width, row), offset(data, width, row + 1));
        case BYTE_VIEWS -> {
          long length = Integer.toUnsignedLong(data.buffer(0).getInt(row * width));
          if (length > 12) {
            long start = data.buffer(0).getInt(row * width + 12);
            data.buffer(1 + data.buffer(0).getInt(row * width + 8))
                .checkBytes(start, start + length);
          }
        }
        case LIST ->
            visitChild(layout, data, 0, offset(data, width, row), offset(data, width, row + 1));
        case FIXED_SIZE_LIST -> visitChild(layout, data, 0, row * width, (row + 1) * width);
        case STRUCT -> {
          for (int i = 0; i < layout.children().size(); i++) {
            visitChild(layout, data, i, row, row + 1);
          }
        }
        case NULL, RUN_ENDS -> {}
      }
    }
    if (layout.dictionary() != null) {
      visit(layout.dictionary(), data.dictionary(), 0, data.dictionary().length());
    }
  }

  private static void visitChild(Layout layout, ArrayData data, int child, long from, long to) {
    visit(layout.children().get(child), data.child(child), from, to);
  }

  private static long offset(ArrayData data, int width, long row) {
    return width == 4 ? data.buffer(0).getInt(4 * row) : data.buffer(0).getLong(8 * row);
  }

  private static final class Sink implements ByteSink {
    final ByteArrayOutputStream out = new ByteArrayOutputStream();

    @Override
    public void write(byte[] bytes) {
      out.writeBytes(bytes);
    }

    @Override
    public void write(long address, long count) {
      byte[] bytes = new byte[(int) count];
      MemoryUtil.copyFromMemory(address, bytes, 0, count);
      write(bytes);
    }
  }

  private static final class Source implements ByteSource {
    private final ByteArrayInputStream in;

    Source(byte[] bytes) {
      in = new ByteArrayInputStream(bytes);
    }

    @Override
    public byte[] read(int count) throws IOException {
      Messages.require(count <= in.available(), "a batch that is cut short");
      return in.readNBytes(count);
    }

    @Override
    public void read(long address, long count) throws IOException {
      MemoryUtil.copyToMemory(read(Math.toIntExact(count)), 0, address, count);
    }
  }
}

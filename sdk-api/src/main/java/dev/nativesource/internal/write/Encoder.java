package dev.nativesource.internal.write;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.decode.ColumnDecoder;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Converts the caller's vectors to the plain arrays of the schema, and checks every value. */
public final class Encoder {
  /** Each piece is held twice while it is copied, so halves of 2 GiB would still be too large. */
  private static final int CUTS = 256;

  private final SourceSchema schema;
  private final List<Field> fields;
  private final BufferAllocator allocator;

  /** The decoders serve as long as batches come in these encodings. */
  private @Nullable List<Field> given;

  private List<ColumnDecoder> decoders = List.of();
  private List<Layout> layouts = List.of();

  public Encoder(SourceSchema schema, BufferAllocator allocator) {
    this.schema = schema;
    this.allocator = allocator;
    fields = schema.toArrow().getFields();
  }

  public List<Field> fields() {
    return fields;
  }

  /** Starts on a root, which must stay as it is until the result is closed. */
  public Pieces cut(VectorSchemaRoot root, DictionaryProvider dictionaries) {
    var memory = new BatchMemory(allocator);
    try {
      List<FieldVector> vectors = root.getFieldVectors();
      List<Field> encodings =
          vectors.stream()
              .map(vector -> VectorArrays.encoding(vector.getField(), dictionaries))
              .toList();
      if (!encodings.equals(given)) {
        ColumnDecoder.checkNames(schema.columns(), encodings, "");
        decoders =
            IntStream.range(0, encodings.size())
                .mapToObj(i -> ColumnDecoder.of(schema.columns().get(i), encodings.get(i)))
                .toList();
        layouts = encodings.stream().map(field -> Layout.of(field, field.getName())).toList();
        given = encodings;
      }
      var arrays = new VectorArrays(dictionaries, memory);
      return new Pieces(
          new Batch(
              root.getRowCount(),
              IntStream.range(0, vectors.size())
                  .mapToObj(i -> arrays.column(vectors.get(i), layouts.get(i), root.getRowCount()))
                  .toList(),
              memory));
    } catch (RuntimeException e) {
      memory.close();
      throw blameCaller(e);
    }
  }

  /** The checks are those of reading, where the library is to blame. */
  private static RuntimeException blameCaller(RuntimeException e) {
    return e instanceof Fault fault && fault.code() == ErrorCode.CONTRACT_VIOLATED
        ? new Fault(ErrorCode.INVALID_ARGUMENT, fault.reason())
        : e;
  }

  /** A batch in one piece, or in several where a column would pass the 2 GiB of plain offsets. */
  public final class Pieces implements AutoCloseable {
    private final Batch whole;
    private int done;
    private int pieceRows;

    private Pieces(Batch whole) {
      this.whole = whole;
      pieceRows = whole.rowCount();
    }

    public @Nullable Batch next() {
      while (done < whole.rowCount()) {
        int count = Math.min(pieceRows, whole.rowCount() - done);
        var memory = new BatchMemory(allocator);
        try {
          var piece = new Batch(count, convert(count, memory), memory);
          done += count;
          return piece;
        } catch (RuntimeException e) {
          memory.close();
          if (count == 1
              || !(e instanceof Fault fault && fault.code() == ErrorCode.LIMIT_EXCEEDED)) {
            throw blameCaller(e);
          }
          pieceRows = (count - 1) / CUTS + 1;
        }
      }
      return null;
    }

    private List<ArrayData> convert(int count, BatchMemory memory) {
      int[] rows = count == whole.rowCount() ? null : IntStream.range(done, done + count).toArray();
      List<ArrayData> columns = new ArrayList<>(fields.size());
      for (int i = 0; i < fields.size(); i++) {
        columns.add(decoders.get(i).checked(whole.columns().get(i), rows, memory));
      }
      return columns;
    }

    @Override
    public void close() {
      whole.close();
    }
  }
}

package dev.nativesource.spark.file;

import dev.nativesource.spark.row.BatchBuilder;
import dev.nativesource.spark.vector.ArrowColumn;
import dev.nativesource.spark.vector.ColumnVectors;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A batch from a native reader, as the Arrow vectors that it came in. Only the columns that Spark
 * added, such as partition values, are converted.
 */
final class BorrowedBatch implements AutoCloseable {
  private final ColumnarBatch batch;
  private final StructType schema;
  private final BatchBuilder converter;
  private final MapDictionaryProvider dictionaries = new MapDictionaryProvider();
  private final Twins renamed = new Twins();

  /** Takes the file's columns, all of them nullable. */
  BorrowedBatch(ColumnarBatch batch, StructType schema, BatchBuilder converter) {
    this.batch = batch;
    this.schema = schema;
    this.converter = converter;
  }

  static boolean isWorthwhile(ColumnarBatch batch) {
    return IntStream.range(0, batch.numCols())
        .anyMatch(i -> ColumnVectors.unwrap(batch.column(i)).isPresent());
  }

  void writeTo(BiConsumer<VectorSchemaRoot, DictionaryProvider> writer) {
    List<FieldVector> vectors = IntStream.range(0, batch.numCols()).mapToObj(this::vector).toList();
    List<Field> fields = vectors.stream().map(FieldVector::getField).toList();
    writer.accept(new VectorSchemaRoot(fields, vectors, batch.numRows()), dictionaries);
  }

  private FieldVector vector(int index) {
    ColumnVector column = batch.column(index);
    StructField field = schema.fields()[index];
    Optional<ArrowColumn> arrow = ColumnVectors.unwrap(column);
    if (arrow.isEmpty()
        || arrow.get().vector().getValueCount() != batch.numRows()
        || !column.dataType().asNullable().equals(field.dataType())) {
      return converter.convert(index, column, batch.numRows());
    }
    FieldVector vector = arrow.get().vector();
    FieldVector dictionary = arrow.get().dictionary();
    if (dictionary != null) {
      dictionaries.put(new Dictionary(dictionary, vector.getField().getDictionary()));
    }
    Field read = vector.getField();
    return renamed.of(vector, new Field(field.name(), read.getFieldType(), read.getChildren()));
  }

  @Override
  public void close() {
    renamed.close();
  }
}

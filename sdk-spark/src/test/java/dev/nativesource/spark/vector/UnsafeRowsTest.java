package dev.nativesource.spark.vector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntConsumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.TinyIntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

/** Seeded random batches give the bytes of Spark's projection. {@code -Dseeds=N} runs more. */
class UnsafeRowsTest {
  private static final int SEEDS = Integer.getInteger("seeds", 12);
  private static final int KINDS = 16;

  @Test
  void rowsHaveTheBytesOfSparksProjection() {
    for (int seed = 0; seed < SEEDS; seed++) {
      var random = new Random(seed);
      // The first twelve kinds need no projection.
      int[] kinds =
          random.ints(seed == 0 ? 0 : random.nextInt(140), 0, seed % 3 == 1 ? 12 : KINDS).toArray();
      UnsafeRows rows = null;
      for (int count : new int[] {random.nextInt(200), 0, 1, 130}) {
        try (var columns = new Columns(random, count)) {
          ColumnarBatch batch = columns.batch(kinds);
          var types = new DataType[kinds.length];
          Arrays.setAll(types, i -> batch.column(i).dataType());
          UnsafeProjection projection = UnsafeProjection.create(types);
          rows = rows == null ? new UnsafeRows(types) : rows;
          rows.load(batch);
          for (int row = 0; row < count; row++) {
            assertThat(rows.next())
                .as("seed %d, row %d", seed, row)
                .isEqualTo(projection.apply(batch.getRow(row)));
          }
          assertThat(rows.hasNext()).isFalse();
        }
      }
    }
  }

  /** Random columns, whose nulls hide values. */
  private static final class Columns implements AutoCloseable {
    private final BufferAllocator allocator = new RootAllocator();
    private final List<FieldVector> vectors = new ArrayList<>();
    private final MapDictionaryProvider dictionaries = new MapDictionaryProvider();
    private final Random random;
    private final int count;

    Columns(Random random, int count) {
      this.random = random;
      this.count = count;
    }

    ColumnarBatch batch(int[] kinds) {
      var columns = new ColumnVector[kinds.length];
      Arrays.setAll(columns, i -> column(kinds[i]));
      return new ColumnarBatch(columns, count);
    }

    private ColumnVector column(int kind) {
      return switch (kind) {
        case 0 -> bits(DataTypes.BooleanType, new BitVector("", allocator));
        case 1 -> bits(DataTypes.ByteType, new TinyIntVector("", allocator));
        case 2 -> bits(DataTypes.ShortType, new SmallIntVector("", allocator));
        case 3 -> bits(DataTypes.IntegerType, new IntVector("", allocator));
        case 4 -> bits(DataTypes.LongType, new BigIntVector("", allocator));
        case 5 -> bits(DataTypes.FloatType, new Float4Vector("", allocator));
        case 6 -> bits(DataTypes.DoubleType, new Float8Vector("", allocator));
        case 7 -> decimals(18);
        case 8 -> texts(DataTypes.StringType, new VarCharVector("", allocator));
        case 9 -> texts(DataTypes.BinaryType, new VarBinaryVector("", allocator));
        case 10 -> texts(DataTypes.StringType, new ViewVarCharVector("", allocator));
        case 11 -> dictionary();
        case 12 -> decimals(38);
        case 13 -> lists();
        case 14 -> ColumnVectors.of(DataTypes.NullType, new NullVector("", count), dictionaries);
        default -> constant();
      };
    }

    private ColumnVector bits(DataType type, BaseFixedWidthVector vector) {
      vector.allocateNew(count);
      byte[] bytes = new byte[(int) vector.getDataBuffer().capacity()];
      random.nextBytes(bytes);
      vector.getDataBuffer().setBytes(0, bytes);
      return view(type, vector, vector::setIndexDefined);
    }

    private ColumnVector decimals(int precision) {
      var vector = new DecimalVector("", allocator, precision, 2);
      return view(
          DataTypes.createDecimalType(precision, 2),
          vector,
          row -> {
            var digits = new BigInteger(random.nextInt(3 * precision), random);
            vector.setSafe(row, new BigDecimal(row % 2 == 0 ? digits : digits.negate(), 2));
          });
    }

    private ColumnVector texts(DataType type, VariableWidthFieldVector vector) {
      vector.allocateNew();
      return view(type, vector, row -> vector.setSafe(row, text()));
    }

    /** A few are large enough to end a block. */
    private byte[] text() {
      int length = random.nextInt(1000) == 0 ? 300_000 : random.nextInt(80);
      return ("" + random.nextLong()).repeat(length / 8 + 1).substring(0, length).getBytes(UTF_8);
    }

    private ColumnVector dictionary() {
      var values = new VarCharVector("", allocator);
      vectors.add(values);
      for (int i = 0; i < 5; i++) {
        values.setSafe(i, "é".repeat(3 * i).getBytes(UTF_8));
      }
      values.setValueCount(5);
      var index = new ArrowType.Int(32, true);
      var encoding = new DictionaryEncoding(vectors.size(), false, index);
      dictionaries.put(new Dictionary(values, encoding));
      var indices = new IntVector("", new FieldType(true, index, encoding), allocator);
      return view(DataTypes.StringType, indices, row -> indices.setSafe(row, random.nextInt(5)));
    }

    private ColumnVector lists() {
      ListVector vector = ListVector.empty("", allocator);
      vector.addOrGetVector(FieldType.nullable(new ArrowType.Int(32, true)));
      UnionListWriter writer = vector.getWriter();
      return view(
          DataTypes.createArrayType(DataTypes.IntegerType),
          vector,
          row -> {
            writer.setPosition(row);
            writer.startList();
            random.ints(random.nextInt(4)).forEach(writer::writeInt);
            writer.endList();
          });
    }

    private ColumnVector constant() {
      var constant = new ConstantColumnVector(count, DataTypes.StringType);
      constant.setUtf8String(UTF8String.fromString("a partition"));
      return constant;
    }

    private ColumnVector view(DataType type, FieldVector vector, IntConsumer set) {
      vectors.add(vector);
      for (int row = 0; row < count; row++) {
        set.accept(row);
      }
      vector.setValueCount(count);
      int nullsInFour = random.nextInt(5);
      for (int row = 0; row < count; row++) {
        if (random.nextInt(4) < nullsInFour) {
          BitVectorHelper.unsetBit(vector.getValidityBuffer(), row);
        }
      }
      return ColumnVectors.of(type, vector, dictionaries);
    }

    @Override
    public void close() {
      vectors.forEach(FieldVector::close);
      allocator.close();
    }
  }
}

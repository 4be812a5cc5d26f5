package dev.nativesource.flink.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecimalsTest {
  @ParameterizedTest
  @CsvSource({"3, 1000", "3, -1000", "18, 18446744073709551621", "20, 100000000000000000000"})
  void aValueBeyondItsPrecisionIsNotRead(int precision, BigInteger unfit) {
    RowType type = RowType.of(new DecimalType(precision, 0));
    BigInteger largest = BigInteger.TEN.pow(precision).subtract(BigInteger.ONE);
    try (var allocator = new RootAllocator();
        var root = VectorSchemaRoot.create(FlinkTypes.toSchema(type).toArrow(), allocator)) {
      var vector = (DecimalVector) root.getVector(0);
      vector.setBigEndianSafe(0, largest.toByteArray());
      vector.setBigEndianSafe(1, largest.negate().toByteArray());
      vector.setBigEndianSafe(2, unfit.toByteArray());
      root.setRowCount(3);
      VectorizedColumnBatch batch = HeapColumnVector.copyOf(root, type);
      assertThat(batch.getDecimal(0, 0, precision, 0)).hasToString("" + largest);
      assertThat(batch.getDecimal(1, 0, precision, 0)).hasToString("-" + largest);
      assertThatThrownBy(() -> batch.getDecimal(2, 0, precision, 0))
          .hasMessage(
              "Column f0 holds a value with more digits than its type, DECIMAL(%d, 0)", precision);
    }
  }

  @ParameterizedTest
  @CsvSource({"9.99, 9.99", "-9.99, -9.99", "1, 1.00", "1.500, 1.50", "10.00,", "-10,", "0.001,"})
  void aValueIsWrittenExactlyOrNotAtAll(BigDecimal value, BigDecimal written) {
    RowType type = RowType.of(new DecimalType(3, 2));
    var row = GenericRowData.of(DecimalData.fromBigDecimal(value, 10, value.scale()));
    try (var allocator = new RootAllocator();
        var batch = new BatchBuilder(type, FlinkTypes.toSchema(type), allocator)) {
      if (written == null) {
        assertThatThrownBy(() -> batch.add(row))
            .hasMessage("Column f0 holds %s, which DECIMAL(3, 2) cannot hold exactly", value);
      } else {
        batch.add(row);
        batch.drainTo(root -> assertThat(root.getVector(0).getObject(0)).isEqualTo(written));
      }
    }
  }
}

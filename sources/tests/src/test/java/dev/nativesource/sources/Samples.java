package dev.nativesource.sources;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.IntervalYearVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeSecVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Opens the sample sources, and turns their rows into plain values that compare with equals. */
final class Samples {
  static final Path ROOT = Path.of(System.getProperty("repository.root"));
  static final Discovery DISCOVERY =
      Discovery.standard().withDirectories(List.of(ROOT.resolve("build/cargo/release")));

  private Samples() {}

  static NativeSource open(String name, Path path) {
    return NativeSource.open(name, Map.of("path", path.toString()), DISCOVERY);
  }

  /** For test factories, which Surefire does not count as skipped when an assumption fails. */
  static boolean hasPublicData() {
    return Files.isDirectory(ROOT.resolveSibling("shared/data"));
  }

  /** Skips the test when the public files are not beside the repository. */
  static Path publicData(String name) {
    Path path = ROOT.resolveSibling("shared/data").resolve(name);
    assumeTrue(Files.exists(path), "the public test files are not there");
    return path;
  }

  static List<Path> publicFiles(String directory, String suffix) throws IOException {
    try (Stream<Path> files = Files.list(publicData(directory))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  static List<List<Object>> rows(Scan scan) throws IOException {
    try (var allocator = new RootAllocator();
        ArrowReader reader =
            scan.withOptions(ReadOptions.defaults().withFullChecks()).read(allocator)) {
      return rows(reader);
    }
  }

  static List<List<Object>> rows(Partition partition) throws IOException {
    return rows(partition, ReadOptions.defaults());
  }

  static List<List<Object>> rows(Partition partition, ReadOptions given) throws IOException {
    ReadOptions options = given.withFullChecks().withDiscovery(DISCOVERY);
    try (var allocator = new RootAllocator();
        ArrowReader reader = partition.open(allocator, options)) {
      return rows(reader);
    }
  }

  private static List<List<Object>> rows(ArrowReader reader) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    while (reader.loadNextBatch()) {
      VectorSchemaRoot batch = reader.getVectorSchemaRoot();
      for (int row = 0; row < batch.getRowCount(); row++) {
        rows.add(values(batch.getFieldVectors(), row));
      }
    }
    return rows;
  }

  private static List<Object> values(List<FieldVector> vectors, int row) {
    return vectors.stream().map(vector -> value(vector, row)).toList();
  }

  /**
   * Integers, dates and times become longs, binaries hexadecimal, maps sets, and other nested
   * values lists.
   */
  private static Object value(FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return switch (vector) {
      case BaseIntVector integers -> integers.getValueAsLong(row);
      case DateDayVector dates -> (long) dates.get(row);
      case IntervalYearVector months -> (long) months.get(row);
      case TimeStampVector timestamps -> timestamps.get(row);
      case DurationVector durations -> durations.getDataBuffer().getLong(8L * row);
      case TimeSecVector times -> (long) times.get(row);
      case TimeMilliVector times -> (long) times.get(row);
      case FixedSizeBinaryVector binaries -> HexFormat.of().formatHex(binaries.get(row));
      case VarCharVector strings -> new String(strings.get(row), UTF_8);
      case VarBinaryVector binaries -> HexFormat.of().formatHex(binaries.get(row));
      case StructVector structs -> values(structs.getChildrenFromFields(), row);
      case MapVector maps -> new HashSet<>(elements(maps, maps.getDataVector(), row));
      case ListVector lists -> elements(lists, lists.getDataVector(), row);
      case FixedSizeListVector lists -> elements(lists, lists.getDataVector(), row);
      default -> vector.getObject(row);
    };
  }

  private static List<Object> elements(BaseListVector lists, FieldVector values, int row) {
    return IntStream.range(lists.getElementStartIndex(row), lists.getElementEndIndex(row))
        .mapToObj(element -> value(values, element))
        .toList();
  }
}

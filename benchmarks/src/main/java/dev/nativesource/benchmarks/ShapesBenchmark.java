package dev.nativesource.benchmarks;

import dev.hardwood.reader.ColumnReaders;
import dev.nativesource.benchmarks.ShapeReaders.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The tables of shapes.py against Hardwood and DuckDB. Each case is its table's worst variant. */
public final class ShapesBenchmark {
  public static final List<String> SHAPES =
      List.of("numbers", "strings", "nested", "wide", "small-files", "selective");
  public static final List<String> VARIANTS =
      List.of("pyarrow", "pyarrow-zstd", "duckdb", "duckdb-zstd");

  /** The one whose rows {@code selective} keeps. */
  public static final int ACCOUNT = 417;

  private ShapesBenchmark() {}

  /** Runs these cases, or all if there are none. */
  static List<Result> run(List<String> cases) throws Exception {
    List<Result> results = new ArrayList<>();
    try (var readers = new ShapeReaders()) {
      for (String shape : cases.isEmpty() ? SHAPES : cases) {
        List<Result> variants = new ArrayList<>();
        for (String variant : VARIANTS) {
          // The first variant warms the code for the others.
          Race race = new Race(variants.isEmpty() ? 5 : 1, 5);
          variants.add(run(race, readers, shape, variant));
          System.out.print(variants.getLast().line());
        }
        results.add(Result.worst(variants));
      }
    }
    return results;
  }

  private static Result run(Race race, ShapeReaders readers, String shape, String variant)
      throws Exception {
    var query =
        new Query(Workspace.SHAPES.resolve(shape).resolve(variant), shape.equals("selective"));
    long hash = readers.ours(query, RowHashes::of);
    Race.checkEqual(shape, hash, readers.duckDb(query, RowHashes::of));
    Race.checkEqual(shape, hash, readers.hardwood(query, RowHashes::of));
    return race.run(
        shape,
        Race.timed(() -> readers.ours(query, Checksums::ofFirstColumn)),
        Map.of(
            "DuckDB's Arrow export (" + variant + ")",
            Race.timed(() -> readers.duckDb(query, Checksums::ofFirstColumn)),
            "Hardwood (" + variant + ")",
            Race.timed(() -> readers.hardwood(query, ShapesBenchmark::drain))));
  }

  /** Has every column's arrays ready, and answers as {@link Checksums#ofFirstColumn} does. */
  static List<Long> drain(ColumnReaders columns) {
    long rows = 0;
    long sum = 0;
    while (columns.nextBatch()) {
      for (int at = 0; at < columns.getColumnCount(); at++) {
        RowHashes.values(columns.getColumnReader(at));
      }
      long[] ids = columns.getColumnReader(0).getLongs();
      int count = columns.getRecordCount();
      for (int row = 0; row < count; row++) {
        sum += ids[row];
      }
      rows += count;
    }
    return List.of(rows, sum);
  }
}

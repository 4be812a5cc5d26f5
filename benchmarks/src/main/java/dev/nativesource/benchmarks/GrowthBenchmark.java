package dev.nativesource.benchmarks;

import static dev.nativesource.predicate.Predicates.column;

import dev.nativesource.NativeSource;
import dev.nativesource.scan.Partition;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.TaskWriter;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * Times a job at ten times its size, beside ten runs of the small job. A ratio of 1 is linear
 * growth, and 0.1 is quadratic.
 */
final class GrowthBenchmark {
  private static final int FACTOR = 10;
  private static final Race RACE = new Race(1, 3);
  private static final int ROWS_IN_PARTITION = 10_000;

  private final BufferAllocator allocator;
  private final Path scratch;

  /** Prepares a job of some size, which returns how much it did. */
  private interface Job {
    Callable<Long> ofSize(int size) throws IOException;
  }

  private GrowthBenchmark(BufferAllocator allocator, Path scratch) {
    this.allocator = allocator;
    this.scratch = scratch;
  }

  static List<Result> run() throws Exception {
    Path scratch = Files.createTempDirectory(Workspace.BUILT, "growth");
    try (var allocator = new RootAllocator()) {
      var jobs = new GrowthBenchmark(allocator, scratch);
      return List.of(
          race("merge-schema", 500, jobs::mergeSchemas),
          race("parquet-appends", 300, size -> () -> jobs.append("native_parquet", size)),
          race("jsonl-commits", 300, size -> () -> jobs.append("cpp_jsonl", size)),
          race("in-list", 100, size -> jobs.filterPartitions(size, false)),
          race("in-list-whole", 100, size -> jobs.filterPartitions(size, true)));
    } finally {
      try (Stream<Path> files = Files.walk(scratch)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  private static Result race(String name, int size, Job job) throws Exception {
    Callable<Long> small = job.ofSize(size);
    return RACE.run(
        name,
        "ten runs at a tenth of the size",
        Race.timed(job.ofSize(size * FACTOR)),
        Race.timed(
            () -> {
              long done = 0;
              for (int run = 0; run < FACTOR; run++) {
                done += small.call();
              }
              return done;
            }));
  }

  /** Unites the schemas of files that each bring ten columns. */
  private Callable<Long> mergeSchemas(int files) throws IOException {
    Path directory = Files.createTempDirectory(scratch, "merge");
    try (NativeSource parquet = open("native_parquet", Map.of())) {
      for (int file = 0; file < files; file++) {
        List<Column> columns =
            IntStream.range(10 * file, 10 * file + 10)
                .mapToObj(i -> Column.optional("c" + i, ColumnType.LONG))
                .toList();
        try (TaskWriter writer =
            parquet
                .fileFormat()
                .writerFactory(new SourceSchema(columns))
                .open(directory.resolve(file + ".parquet"))) {
          writer.commit();
        }
      }
    }
    var options = Map.of("path", directory.toString(), "mergeSchema", "true");
    return () -> {
      try (NativeSource source = open("native_parquet", options)) {
        return (long) source.schema().columns().size();
      }
    };
  }

  /** Commits one row at a time to a new directory. */
  private long append(String name, int commits) throws IOException {
    var options = Map.of("path", Files.createTempDirectory(scratch, name).toString());
    long rows = 0;
    try (NativeSource row = open("rust_range", Map.of("end", "1"))) {
      for (int commit = 0; commit < commits; commit++) {
        try (NativeSource sink = open(name, options);
            ArrowReader batches = row.scan().read(allocator)) {
          rows += sink.write(batches, WriteMode.APPEND);
        }
      }
    }
    return rows;
  }

  /** Stores, restores and reads Parquet partitions under an IN of 100 values for each. */
  private Callable<Long> filterPartitions(int partitions, boolean whole) throws IOException {
    Path directory = Files.createTempDirectory(scratch, "ids");
    var random = new Random(1);
    List<Long> wanted = new ArrayList<>();
    for (long start = 0; start < (long) partitions * ROWS_IN_PARTITION; ) {
      long end = start + ROWS_IN_PARTITION;
      random.longs(start, end).distinct().limit(100).forEach(wanted::add);
      try (NativeSource ids = open("rust_range", Map.of("start", "" + start, "end", "" + end));
          NativeSource sink = open("native_parquet", Map.of("path", directory.toString()));
          ArrowReader batches = ids.scan().read(allocator)) {
        sink.write(batches, WriteMode.APPEND);
      }
      start = end;
    }
    // Each file is one row group, so it is one partition however small those may be.
    var options = Map.of("path", directory.toString(), "partitionBytes", "1");
    return () -> {
      long rows = 0;
      try (NativeSource source = open("native_parquet", options)) {
        List<Partition> planned = source.scan().where(column("id").in(wanted)).partitions();
        Partition first = Partition.fromBytes(planned.getFirst().toBytes());
        for (Partition partition : planned) {
          Partition restored =
              whole
                  ? Partition.fromBytes(partition.toBytes())
                  : first.sibling(partition.toSiblingBytes());
          try (ArrowReader batches = restored.open(allocator)) {
            while (batches.loadNextBatch()) {
              rows += batches.getVectorSchemaRoot().getRowCount();
            }
          }
        }
      }
      return rows;
    };
  }

  private static NativeSource open(String name, Map<String, String> options) {
    return NativeSource.open(name, options, Workspace.SAMPLES);
  }
}

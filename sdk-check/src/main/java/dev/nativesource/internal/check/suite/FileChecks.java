package dev.nativesource.internal.check.suite;

import dev.nativesource.check.Check;
import dev.nativesource.file.FileFormat;
import dev.nativesource.file.FileWriterFactory;
import dev.nativesource.internal.check.host.FilePlanner;
import dev.nativesource.internal.check.host.FileWrite;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.request.RequestGenerator;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Digest;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.write.TaskWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The checks of the file format extension. */
final class FileChecks {
  private static final int FILES = 3;
  private static final int PIECES = 16;
  private static final int SAMPLES = 100;
  private static final int HINTS = 500;

  private FileChecks() {}

  /** Returns planners for the first files at the source's path. There is at least one. */
  static List<FilePlanner> files(SourceUnderTest subject) {
    Declarations declared = subject.declared();
    if (!declared.readsFiles()) {
      throw SkipException.undeclared("file reads");
    }
    List<FilePlanner> planners = new ArrayList<>();
    for (Path file : LocalPaths.dataFiles(declared.source().options(), FILES)) {
      subject.trace().request("infer the schema of the file " + file.getFileName());
      try (SourceHandle format = subject.host().driver().openSource(declared.source())) {
        SourceSchema own =
            format
                .inferFileSchema(List.of(file.toAbsolutePath().toString()))
                .orElseGet(SourceSchema::of);
        SourceSchema schema =
            own.columns().isEmpty() ? subject.givenSchema(subject.host()).orElse(own) : own;
        planners.add(
            new FilePlanner(
                declared.source(),
                SourceUnderTest.readable(schema),
                file.toString(),
                file.toFile().length()));
      }
    }
    if (planners.isEmpty()) {
      throw SkipException.noLocalFile();
    }
    return planners;
  }

  static String ranges(SourceUnderTest subject) {
    List<FilePlanner> files = files(subject);
    if (!subject.declared().companion().getFileFormat().getSplittable()) {
      throw SkipException.undeclared("that its files can be split");
    }
    int splits = 0;
    for (FilePlanner file : files) {
      splits += splits == 0 || subject.hasTime() ? new Splits(subject, file).tryMany() : 0;
    }
    if (splits == 0) {
      throw new SkipException("its files have no rows, or too many for this size of sample");
    }
    return Counts.of(splits, "split");
  }

  /** Cuts one file in several ways. */
  private static final class Splits {
    private final SourceUnderTest subject;
    private final FilePlanner file;
    private final Request request;
    private final Plan plan;

    /** The file is read many times, so only a small one is read with all its columns. */
    Splits(SourceUnderTest subject, FilePlanner file) {
      this.subject = subject;
      this.file = file;
      boolean small =
          subject
              .plan(file, subject.host())
              .digest(subject.host(), subject.bounds().budget(file.schema(), 1))
              .whole();
      request =
          small
              ? Request.PLAIN
              : Request.PLAIN.select(file.schema().names().stream().limit(1).toList());
      plan = file.plan(subject.host(), request).plan();
    }

    /** Returns how many ways it has tried. */
    int tryMany() {
      long size = file.size();
      Digest whole = read(0, size);
      if (!whole.whole() || whole.rows() == 0) {
        return 0;
      }
      // A fault shows where a row passes from one range to the next, and bisection ends at such a
      // byte.
      int splits = 0;
      long low = 0;
      long high = size;
      while (high - low > 1 && (splits == 0 || subject.hasTime())) {
        long middle = (low + high) / 2;
        if (2 * split(whole, 0, middle, size).get(0).rows() < whole.rows()) {
          low = middle;
        } else {
          high = middle;
        }
        splits++;
      }
      split(whole, LongStream.of(0, 1, size - 1, size).distinct().sorted().toArray());
      split(
          whole,
          LongStream.rangeClosed(0, PIECES).map(i -> size * i / PIECES).distinct().toArray());
      return splits + 2;
    }

    private List<Digest> split(Digest whole, long... bounds) {
      List<Digest> pieces =
          IntStream.range(1, bounds.length).mapToObj(i -> read(bounds[i - 1], bounds[i])).toList();
      subject
          .trace()
          .request(
              file.describe(request) + ", in ranges between the bytes " + Arrays.toString(bounds));
      whole.confirm(pieces.stream().reduce(Digest.EMPTY, Digest::plus), "in the ranges");
      return pieces;
    }

    private Digest read(long start, long end) {
      subject.trace().request(file.describe(request) + ", from byte " + start + " to " + end);
      return plan.withPartitions(List.of(file.range(start, end)))
          .digest(subject.host(), subject.bounds().budget(plan.schema(), SAMPLES));
    }
  }

  static String hints(SourceUnderTest subject) {
    var reference = new ReferenceScan(subject, files(subject).get(0));
    RequestGenerator requests = reference.requests();
    return reference.compare(
        subject.host(),
        Stream.concat(
                requests.projections().stream(),
                requests.mixtures().stream().limit(HINTS).map(scan -> scan.limit(null)))
            .toList());
  }

  static String writes(SourceUnderTest subject) {
    try (var destination = new ScratchDestination(subject, Check.FILE_WRITES)) {
      Path directory = destination.directoryForFiles();
      subject.trace().request("plan file writes");
      FileFormat format = destination.sink().fileFormat();
      FileWriterFactory factory =
          subject
              .trace()
              .call("PlanFileWrites", () -> format.writerFactory(destination.rows().schema()));
      Path file = directory.resolve("written" + format.fileExtension());
      boolean seen = true;
      for (String request : List.of("write a file", "write a file that exists")) {
        subject.trace().request(request);
        RowGenerator.Group rows = destination.rows().next();
        subject
            .trace()
            .run(
                "write and commit a file",
                () -> {
                  try (TaskWriter writer = factory.open(file)) {
                    destination.rows().write(rows, writer);
                    writer.commit();
                  }
                });
        seen &= destination.verifyFile(file, rows);
      }
      subject.trace().request("write a file, and abort it");
      Path aborted = directory.resolve("aborted" + format.fileExtension());
      try (VectorSchemaRoot rows = destination.rows().create(destination.rows().next())) {
        new FileWrite(destination.source(), factory.schema(), aborted.toString())
            .run(subject.host(), rows, FileWrite.Ending.ABORT);
      }
      if (Files.exists(aborted)) {
        throw Fault.violation("the file is still there after AbortDataWriter");
      }
      Files.delete(file);
      if (!seen) {
        throw SkipException.unreadable();
      }
      return "a new file, a replaced one and an aborted one";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

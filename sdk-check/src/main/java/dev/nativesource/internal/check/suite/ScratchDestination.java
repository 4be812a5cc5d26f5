package dev.nativesource.internal.check.suite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.check.Check;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/**
 * The scratch destination during one check, with the rows that it should hold. Writes go through
 * the public API. Not thread-safe.
 */
final class ScratchDestination implements AutoCloseable {
  /** Far more than the checks write. */
  private static final int MOST_ROWS = 10_000;

  private static final int MOST_FILE_BYTES = 16 << 20;
  private static final int NUMBERS_PER_CHECK = 100;

  /** How the checker learns what the destination holds. */
  enum View {
    /** The source reads it back. */
    READS,
    /** Each row's mark is in its files, in plain text. Those show unfinished writes too. */
    FILES,
    NONE
  }

  /** What a check has established so far, for another process to go on from. */
  record State(SourceSchema schema, View view, List<String> expected) implements Serializable {}

  private final SourceUnderTest subject;
  private final Check check;
  private final Map<String, String> options;
  private final NativeSource sink;
  private @Nullable RowGenerator rows;
  private View view;
  private List<String> expected = new ArrayList<>();

  ScratchDestination(SourceUnderTest subject, Check check) {
    Map<String, String> scratch = subject.target().scratch();
    if (scratch == null) {
      throw new SkipException("no scratch destination was named");
    }
    this.subject = subject;
    this.check = check;
    options = scratch;
    subject.trace().request("open the scratch destination");
    // In a fresh worker, the API would otherwise load the library on a thread that soon ends.
    subject.host();
    sink = subject.trace().call("open DataSource", this::open);
    subject.learnSecrets(sink.secretOptions());
    view = has(Capability.BATCH_READ) ? View.READS : path().isPresent() ? View.FILES : View.NONE;
  }

  private NativeSource open() {
    return NativeSource.open(subject.target().name(), options, subject.target().discovery());
  }

  NativeSource sink() {
    return sink;
  }

  SourceDefinition source() {
    return new SourceDefinition(subject.target().name(), options);
  }

  Optional<Path> path() {
    return LocalPaths.of(options);
  }

  /** Makes the directory in which a file format is tried. */
  Path directoryForFiles() throws IOException {
    require(Capability.FILE_WRITE, "file writes");
    Path scratch =
        path()
            .filter(path -> !Files.isRegularFile(path))
            .orElseThrow(
                () -> new SkipException("the scratch destination is not a local directory"));
    // Readers of the destination skip a name that starts with an underscore.
    return Files.createDirectories(scratch.resolve("_files"));
  }

  boolean hasLocalData() {
    return path().stream()
        .flatMap(path -> LocalPaths.filesIn(path).stream())
        .anyMatch(file -> file.toFile().length() > 0);
  }

  View view() {
    return view;
  }

  boolean has(Capability capability) {
    return sink.capabilities().contains(capability);
  }

  void require(Capability capability, String feature) {
    if (!has(capability)) {
      throw SkipException.undeclared(feature);
    }
  }

  State state() {
    return new State(rows().schema(), view, List.copyOf(expected));
  }

  void restore(State state) {
    rows = madeUpRows(state.schema());
    view = state.view();
    expected = new ArrayList<>(state.expected());
  }

  RowGenerator rows() {
    if (rows == null) {
      rows = madeUpRows(schema());
    }
    return rows;
  }

  @SuppressWarnings("EnumOrdinal") // Any number will do that differs between checks.
  private RowGenerator madeUpRows(SourceSchema schema) {
    return new RowGenerator(schema, check.ordinal() * NUMBERS_PER_CHECK, subject.allocator());
  }

  /** Returns the destination's own columns, or else the user's, or else the usual ones. */
  private SourceSchema schema() {
    SourceSchema given =
        Objects.requireNonNullElse(subject.target().schema(), RowGenerator.USUAL_SCHEMA);
    return unlessRefused(() -> subject.trace().call("InferSchema", sink::inferSchema))
        .flatMap(own -> own)
        .orElse(has(Capability.ARROW_TYPES) ? given : given.basic());
  }

  /** A source may well refuse to read a destination that does not exist yet. */
  private static <T> Optional<T> unlessRefused(Supplier<T> work) {
    try {
      return Optional.of(work.get());
    } catch (NativeSourceException e) {
      if (e.code() != ErrorCode.SOURCE_FAILED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Returns whether the source finds a row there, or nothing if it does not read it. */
  Optional<Boolean> holdsRows() {
    if (view != View.READS) {
      return Optional.empty();
    }
    SourceSchema schema = schema();
    return unlessRefused(
        () -> subject.trace().call("read", () -> hasBatch(sink.scan(schema).select())));
  }

  private boolean hasBatch(Scan scan) {
    try (ArrowReader batches = scan.read(subject.allocator())) {
      return batches.loadNextBatch();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts from what is there after a first commit, which also shows whether rows can be seen. */
  void startWith(RowGenerator.Group committed) {
    expected = contents();
    List<String> own = keys(committed);
    if (view == View.FILES
        && (own.isEmpty()
            || own.stream().anyMatch(mark -> Collections.frequency(expected, mark) != 1))) {
      view = View.NONE;
      expected.clear();
    } else {
      requireNoneMissing(own, expected, "after the commit");
    }
  }

  void add(RowGenerator.Group committed) {
    expected.addAll(keys(committed));
  }

  void replaceWith(RowGenerator.Group committed) {
    expected = new ArrayList<>(keys(committed));
  }

  /** Fails unless it holds exactly the expected rows. */
  void verify(String when) {
    requireSame(expected, contents(), when);
  }

  /** Fails if a write that is under way has taken rows away, or shows its own to readers. */
  void verifyPending(String when) {
    if (view == View.READS) {
      verify(when);
    } else {
      requireNoneMissing(expected, contents(), when);
    }
  }

  /** Returns the detail of a check whose calls have all succeeded. */
  String verdict(String covered) {
    return switch (view) {
      case READS -> covered;
      case FILES -> covered + ", as its files show";
      case NONE -> throw SkipException.unreadable();
    };
  }

  /** Fails if a file is seen to hold other rows, and returns whether its rows can be seen. */
  boolean verifyFile(Path file, RowGenerator.Group written) {
    if (!Files.isRegularFile(file)) {
      throw Fault.violation("the file is not there after CommitDataWriter");
    }
    if (has(Capability.FILE_READ)) {
      List<String> found = subject.trace().call("read the file", () -> readBack(file));
      requireSame(rows().spell(written), found, "in the file");
      return true;
    }
    // A format may repeat a mark in its statistics, or compress it away, but never makes one up.
    List<String> own = rows().marks(written);
    List<String> found = marksIn(file).stream().distinct().toList();
    requireNoneExtra(own, found, "in the file");
    return !own.isEmpty() && found.containsAll(own);
  }

  private List<String> keys(RowGenerator.Group group) {
    return switch (view) {
      case READS -> rows().spell(group);
      case FILES -> rows().marks(group);
      case NONE -> List.of();
    };
  }

  private List<String> contents() {
    return switch (view) {
      case READS -> subject.trace().call("read the destination", this::readBack);
      case FILES -> marksIn(path().orElseThrow());
      case NONE -> new ArrayList<>();
    };
  }

  /** A source may list its files only once, so each read opens it again. */
  private List<String> readBack() {
    try (NativeSource source = open()) {
      Scan scan = source.scan(source.inferSchema().map(this::asWritten).orElseGet(rows()::schema));
      return spell(
          scan.withOptions(ReadOptions.defaults().withFullChecks()).read(subject.allocator()));
    }
  }

  /** A format may store one of Arrow's types as another, such as seconds as milliseconds. */
  private SourceSchema asWritten(SourceSchema inferred) {
    Map<String, Column> written = new HashMap<>();
    for (Column column : rows().schema().columns()) {
      if (!column.type().equals(column.type().basic())) {
        written.put(column.name(), column);
      }
    }
    return new SourceSchema(
        inferred.columns().stream().map(it -> written.getOrDefault(it.name(), it)).toList());
  }

  private List<String> readBack(Path file) {
    return spell(
        sink.fileFormat()
            .readerFactory(rows().schema(), List.of())
            .partition(file, 0, file.toFile().length())
            .open(subject.allocator(), ReadOptions.defaults().withFullChecks()));
  }

  private List<String> spell(ArrowReader reader) {
    List<String> found = new ArrayList<>();
    try (reader) {
      while (found.size() < MOST_ROWS && reader.loadNextBatch()) {
        found.addAll(rows().spell(reader.getVectorSchemaRoot()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }

  private static List<String> marksIn(Path root) {
    List<String> marks = new ArrayList<>();
    for (Path file : LocalPaths.filesIn(root)) {
      try (var in = Files.newInputStream(file)) {
        RowGenerator.MARK
            .matcher(new String(in.readNBytes(MOST_FILE_BYTES), ISO_8859_1))
            .results()
            .forEach(mark -> marks.add(mark.group()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return marks;
  }

  private static void requireSame(List<String> expected, List<String> found, String when) {
    requireNoneMissing(expected, found, when);
    requireNoneExtra(expected, found, when);
  }

  private static void requireNoneExtra(List<String> expected, List<String> found, String when) {
    List<String> extra = minus(found, expected);
    if (!extra.isEmpty()) {
      throw Fault.violation(
          "%s it holds %s too many, such as %s"
              .formatted(when, Counts.of(extra.size(), "row"), extra.get(0)));
    }
  }

  private static void requireNoneMissing(List<String> expected, List<String> found, String when) {
    List<String> missing = minus(expected, found);
    if (!missing.isEmpty()) {
      throw Fault.violation(
          "%s it has lost %s, such as %s"
              .formatted(when, Counts.of(missing.size(), "row"), missing.get(0)));
    }
  }

  private static List<String> minus(List<String> all, List<String> some) {
    List<String> rest = new ArrayList<>(all);
    some.forEach(rest::remove);
    return rest;
  }

  @Override
  public void close() {
    subject.trace().run("close DataSource", sink::close);
  }
}

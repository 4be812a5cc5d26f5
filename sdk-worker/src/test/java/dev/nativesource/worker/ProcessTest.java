package dev.nativesource.worker;

import static dev.nativesource.error.ErrorCode.CONTRACT_VIOLATED;
import static dev.nativesource.error.ErrorCode.INVALID_LIBRARY;
import static dev.nativesource.error.ErrorCode.JVM_MISCONFIGURED;
import static dev.nativesource.error.ErrorCode.UNSUPPORTED_JAVA_VERSION;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.Rows.firstColumn;
import static dev.nativesource.worker.Workers.assertFails;
import static dev.nativesource.worker.Workers.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.testlibrary.RawArrays;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Which process runs a library, who can reach it, and how long it lives. */
class ProcessTest extends IsolatedTest {
  @TempDir Path directory;

  @Test
  void workersOutliveErrorsInterruptsAndSignalsToTheirGroup() throws Exception {
    Workers.killAll();
    Thread.currentThread().interrupt();
    ids().open().close();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(read(ids())).isEqualTo(IDS);
    Set<ProcessHandle> workers = Workers.running();
    assertThat(workers).hasSize(2);

    for (ProcessHandle worker : workers) {
      for (String signal : List.of("INT", "TERM", "HUP")) {
        Workers.signal(worker, signal);
      }
    }
    assertThatThrownBy(() -> read(ids().stream(fail("no luck")))).hasMessageEndingWith("no luck");
    try (NativeSource wide = new Script().in(ISOLATED).option("shape", "int64x200").open();
        BufferAllocator small = allocator.newChildAllocator("small", 0, 1 << 20)) {
      assertThatThrownBy(() -> firstColumn(wide.scan().read(small)))
          .isInstanceOf(OutOfMemoryException.class)
          .hasMessageContaining("limit");
    }
    assertThat(read(ids())).isEqualTo(IDS);
    assertThat(Workers.running()).isEqualTo(workers);
  }

  @Test
  void whatALibraryPrintsIsLoggedAndHarmsNothing() throws Exception {
    String noise = print("\0\1 no line break".repeat(20_000) + "\nhello\n");
    assertThat(read(ids().on("open_source", noise).stream(noise, BATCH, noise))).isEqualTo(IDS);
    await(() -> logged(": hello") == 3);
  }

  @Test
  void offsetsOutOfBoundsAreRefusedWithoutFullChecks() {
    var strings = RawArrays.strings("a", "b").buffer(1, RawArrays.pack(4, 0, 1 << 30, 2));
    Script script =
        ids()
            .declares(Column.optional("s", ColumnType.STRING))
            .sends(RawArrays.struct(strings.named("s")));
    assertFails(CONTRACT_VIOLATED, () -> read(script), "column s", "0 then 1073741824");
  }

  private static Partition plan(Script script) {
    try (NativeSource source = script.open()) {
      return Partition.fromBytes(source.scan().partitions().getFirst().toBytes());
    }
  }

  @Test
  void workIsIsolatedIfItsPlannerOrItsReaderSaysSo() {
    Script script = ids();
    Partition isolated = plan(script);
    Partition inProcess = plan(script.in(TestLibrary.discovery()));
    assertThat(firstColumn(isolated.open(allocator))).isEqualTo(IDS);
    assertThat(
            firstColumn(inProcess.open(allocator, ReadOptions.defaults().withDiscovery(ISOLATED))))
        .isEqualTo(IDS);
    // This is the ledger of the copy in this process.
    assertThat(script.ledger().count("batches_sent")).isZero();
    assertThat(firstColumn(inProcess.open(allocator))).isEqualTo(IDS);
    assertThat(script.ledger().count("batches_sent")).isOne();
  }

  @Test
  void aFreshWorkerNeverLoadsAnotherBuild() throws Exception {
    Path build = TestLibrary.file("-DBUILD_TAG=1");
    Path library = Files.copy(build, directory.resolve(TestLibrary.FILE_NAME));
    Partition partition = plan(ids().in(Discovery.ofLibrary(library).withIsolation(ISOLATION)));
    Files.delete(library);
    Files.copy(TestLibrary.file(), library);
    assertFails(INVALID_LIBRARY, () -> firstColumn(partition.open(allocator)), "is not the build");
  }

  @Test
  void aFreshWorkerLoadsACopyOfAPackageThatIsStillThere() throws Exception {
    Path first = directory.resolve("first.sparkpkg");
    new PackageWriter(List.of(TestLibrary.NAME))
        .add(PackageWriter.currentPlatform(), TestLibrary.file())
        .write(first);
    Path second = Files.copy(first, directory.resolve("second.sparkpkg"));
    Partition early = plan(ids().in(packaged(first)));
    Files.delete(first);
    Files.delete(extractedLibrary());
    ReadOptions elsewhere = ReadOptions.defaults().withDiscovery(packaged(second));
    assertThat(firstColumn(early.open(allocator, elsewhere))).isEqualTo(IDS);
    Workers.killAll();
    assertThat(read(ids().in(packaged(second)))).isEqualTo(IDS);
  }

  @Test
  void aSourceRestartsItsWorkerAfterItsPackageWasDeleted() throws Exception {
    Path file = directory.resolve("deleted.sparkpkg");
    new PackageWriter(List.of(TestLibrary.NAME))
        .add(PackageWriter.currentPlatform(), TestLibrary.file("-DBUILD_TAG=1"))
        .write(file);
    try (NativeSource source = ids().in(packaged(file)).open()) {
      source.schema();
      Files.delete(file);
      Workers.killAll();
      assertThat(firstColumn(source.scan().read(allocator))).isEqualTo(IDS);

      Workers.killAll();
      Files.copy(TestLibrary.file(), extractedLibrary(), StandardCopyOption.REPLACE_EXISTING);
      assertThatThrownBy(() -> source.scan().partitions()).hasMessageContaining("deleted.sparkpkg");
    }
  }

  private Path extractedLibrary() throws IOException {
    try (Stream<Path> files = Files.walk(directory.resolve("extracted"))) {
      return files.filter(Files::isRegularFile).findFirst().orElseThrow();
    }
  }

  private Discovery packaged(Path file) {
    return Discovery.standard()
        .withPackages(List.of(file))
        .withExtractionDirectory(directory.resolve("extracted"))
        .withIsolation(ISOLATION);
  }

  @Test
  void aSocketThatTheHostCannotOpenCostsNoWorker() throws Exception {
    Workers.killAll();
    String sockets = "jdk.net.unixdomain.tmpdir";
    try (NativeSource source = ids().open()) {
      Set<ProcessHandle> workers = Workers.running();
      System.setProperty(sockets, directory.resolve("missing").toString());
      try {
        assertFails(JVM_MISCONFIGURED, ids()::open, "cannot open a socket", "missing");
      } finally {
        System.clearProperty(sockets);
      }
      assertThat(source.scan().partitions()).hasSize(1);
      assertThat(Workers.running()).isEqualTo(workers);
    }
  }

  @Test
  void aJdkThatWillNotDoIsNamed() throws IOException {
    Discovery discovery = TestLibrary.discovery().withIsolation(ISOLATION.withJavaHome(directory));
    assertFails(JVM_MISCONFIGURED, ids().in(discovery)::open, directory + " is not a JDK");
    Files.writeString(directory.resolve("release"), "JAVA_VERSION=\"11.0.2\"\n");
    assertFails(
        UNSUPPORTED_JAVA_VERSION,
        () -> NativeSource.checkJvm("any", discovery),
        directory + " is Java 11");
    Files.writeString(directory.resolve("release"), "JAVA_VERSION=\"25\"\n");
    assertFails(JVM_MISCONFIGURED, ids().in(discovery)::open, "no worker can start", "bin/java");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void nothingListensAndNoFileLeadsToAWorker() throws IOException {
    assertThat(read(ids())).isEqualTo(IDS);
    List<String> own = Workers.descriptors(ProcessHandle.current());
    List<String> theirs = new ArrayList<>();
    for (ProcessHandle worker : Workers.running()) {
      theirs.addAll(Workers.descriptors(worker));
    }
    List<String> unixSockets = new ArrayList<>();
    // The columns are Num, RefCount, Protocol, Flags, Type, St, Inode and perhaps Path.
    for (String line : Files.readAllLines(Path.of("/proc/net/unix"))) {
      String[] columns = line.split(" +", -1);
      String socket = "socket:[" + columns[6] + "]";
      if (own.contains(socket) || theirs.contains(socket)) {
        unixSockets.add(socket);
        assertThat(columns[3]).as("the flags of a socket that does not listen").matches("0+");
        assertThat(columns.length == 7 || !Files.exists(Path.of(columns[7]))).as(line).isTrue();
      }
    }
    assertThat(theirs).filteredOn(name -> name.startsWith("socket:")).isSubsetOf(unixSockets);
    assertThat(theirs)
        .filteredOn(name -> name.endsWith(".tmp (deleted)") || name.endsWith(".tmp"))
        .isNotEmpty()
        .allMatch(name -> name.endsWith("(deleted)"));
  }

  /** A host whose library never returns. */
  static final class Stuck {
    public static void main(String[] arguments) {
      try (NativeSource source = ids().stream("sleep 600000").open();
          var batches = source.scan().partitions().getFirst().open(new RootAllocator())) {
        System.out.println("reading");
        batches.loadNextBatch();
      } catch (IOException e) {
        throw new AssertionError(e);
      }
    }

    private Stuck() {}
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void workersEndWhenTheirParentIsKilled() throws Exception {
    var command =
        new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin/java").toString()));
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-Drepository.root=" + System.getProperty("repository.root"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Stuck.class.getName()));
    Process host = new ProcessBuilder(command).redirectErrorStream(true).start();
    List<ProcessHandle> workers;
    try {
      assertThat(host.inputReader().lines().anyMatch("reading"::equals)).isTrue();
      workers = host.children().toList();
    } finally {
      host.destroyForcibly().waitFor();
    }
    assertThat(workers).hasSize(2);
    // A container's first process may never reap them, and a zombie has no command.
    await(() -> workers.stream().allMatch(worker -> worker.info().command().isEmpty()));
  }
}

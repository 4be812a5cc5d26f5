package dev.nativesource.boundary;

import static dev.nativesource.error.ErrorCode.SOURCE_FAILED;
import static dev.nativesource.internal.wire.FileMessages.FailureKind.FAILURE_KIND_ALREADY_EXISTS;
import static dev.nativesource.internal.wire.FileMessages.FailureKind.FAILURE_KIND_CANCELLED;
import static dev.nativesource.testlibrary.Commands.fail;
import static dev.nativesource.testlibrary.FileCommands.closeFile;
import static dev.nativesource.testlibrary.FileCommands.createFile;
import static dev.nativesource.testlibrary.FileCommands.delete;
import static dev.nativesource.testlibrary.FileCommands.describeStore;
import static dev.nativesource.testlibrary.FileCommands.finishFile;
import static dev.nativesource.testlibrary.FileCommands.inBackground;
import static dev.nativesource.testlibrary.FileCommands.list;
import static dev.nativesource.testlibrary.FileCommands.must;
import static dev.nativesource.testlibrary.FileCommands.openFile;
import static dev.nativesource.testlibrary.FileCommands.readFile;
import static dev.nativesource.testlibrary.FileCommands.rename;
import static dev.nativesource.testlibrary.FileCommands.request;
import static dev.nativesource.testlibrary.FileCommands.status;
import static dev.nativesource.testlibrary.FileCommands.writeFile;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.Capability;
import dev.nativesource.internal.wire.FileMessages.Entry;
import dev.nativesource.internal.wire.FileMessages.Failure;
import dev.nativesource.internal.wire.FileMessages.FileReply;
import dev.nativesource.internal.wire.FileMessages.Store;
import dev.nativesource.scan.Partition;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.testlibrary.WatchedFileIO;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A library lists, reads and writes the files of its host. */
class HostFilesTest extends LentFilesTest {
  private static String randomText(int length) {
    var text = new StringBuilder();
    new Random(14).ints(length, 'a', 'z').forEach(text::appendCodePoint);
    return text.toString();
  }

  @Test
  void theSourceSaysWhetherItHasTheExtension() {
    assertThat(open(lent()).capabilities()).contains(Capability.HOST_FILES);
    assertThat(open(ids()).capabilities()).doesNotContain(Capability.HOST_FILES);
  }

  @Test
  void looksUpAndLists() {
    io.files.put("mem://bucket/deep/b", "b");
    Entry file = Entry.newBuilder().setLocation(FILE).setSize(10).setVersion("v10").build();

    List<FileReply> replies =
        replies(
            run(
                status(FILE),
                status(OUT),
                list("mem://bucket", false),
                list("mem://bucket", true),
                describeStore(OUT)));

    assertThat(replies.get(0).getEntriesList()).containsExactly(file);
    assertThat(replies.get(1)).isEqualTo(FileReply.getDefaultInstance());
    assertThat(replies.get(2).getEntriesList()).containsExactly(file);
    assertThat(replies.get(3).getEntriesList())
        .map(Entry::getLocation)
        .containsExactly(FILE, "mem://bucket/deep/b");
    assertThat(replies.get(4).getStore())
        .isEqualTo(Store.newBuilder().setAtomicCreate(true).build());
  }

  @Test
  void readsSeveralRangesInOneCall() {
    Script script = run(openFile(FILE), readFile(1, 7, 3, 10, 0, 0, 8), closeFile(1));

    assertThat(script.ledger().texts("file_data")).containsExactly("789", "", "01234567");
    assertThat(replies(script).get(0).getEntries(0).getSize()).isEqualTo(10);
    assertThat(io.calls).containsExactly("status", "open", "read", "close");
  }

  @Test
  void aKnownVersionOpensWithoutALookUp() {
    run(openFile(Entry.newBuilder().setLocation(FILE).setSize(10).setVersion("v10")));

    assertThat(io.calls).containsExactly("open", "close");
  }

  @Test
  void largeBuffersCrossWhole() {
    String text = randomText(700_001);

    Script script =
        run(
            createFile(OUT),
            writeFile(1, "a", text, "", "z"),
            finishFile(1),
            openFile(OUT),
            readFile(2, 1, text.length(), 0, 1));

    assertThat(io.files.get(OUT)).isEqualTo("a" + text + "z");
    assertThat(script.ledger().texts("file_data")).containsExactly(text, "a");
  }

  @Test
  void theLibrarysOwnThreadsReadAtTheSameTime() {
    int threads = 8;
    var together = new CountDownLatch(threads);
    io.before(
        "read",
        () -> {
          together.countDown();
          together.await();
        });
    String reads =
        IntStream.range(0, threads)
            .mapToObj(i -> inBackground(readFile(1, i, 1)))
            .collect(joining(" "));

    Script script = run(openFile(FILE), reads, "join");

    assertThat(script.ledger().texts("file_data"))
        .containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5", "6", "7");
  }

  @Test
  void renamesAndDeletes() {
    io.files.put(OUT, "taken");

    Script script = run(rename(FILE, OUT), delete(OUT), rename(FILE, OUT));

    assertThat(failures(script)).map(Failure::getKind).containsExactly(FAILURE_KIND_ALREADY_EXISTS);
    assertThat(io.files).isEqualTo(Map.of(OUT, "0123456789"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "open_source",
        "infer_schema",
        "open_reader",
        "plan_partitions",
        "open_partition",
        "read"
      })
  void eachStepOfAScanHasFiles(String step) {
    Script script = lent();
    String usual = script.options().getOrDefault("on." + step, "");

    firsts(open(script.on(step, "on_thread", status(FILE), usual)).scan());

    assertThat(replies(script)).singleElement().extracting(FileReply::getEntriesCount).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"open_writer", "open_data_writer", "commit_data_writer", "commit"})
  void eachStepOfAWriteHasFiles(String step) throws IOException {
    write(lent().on(step, createFile(OUT), writeFile(1, step), finishFile(1)), refilling(1));

    assertThat(io.files).containsEntry(OUT, step);
  }

  @Test
  void whatAHandleLeavesOpenIsClosedOrAborted() {
    run(openFile(FILE), createFile(OUT), writeFile(2, "half"));

    assertThat(io.openFiles()).isZero();
    assertThat(io.files).doesNotContainKey(OUT);
  }

  @Test
  void aHandleThatFailsToOpenLeavesNothingOpen() {
    assertFails(
        SOURCE_FAILED, lent().on("open_source", openFile(FILE), createFile(OUT), fail("no"))::open);

    assertThat(io.calls).contains("close", "abort");
  }

  @Test
  void aHandleHasFilesUntilItsCloseReturns() {
    Script closing = lent().on("close", delete(FILE));
    closing.open().close();
    Script later = lent().on("open_source", status(OUT).replace("file ", "file_after_close "));
    open(later);

    assertThat(io.files).isEmpty();
    assertThat(failures(later)).map(Failure::getKind).containsExactly(FAILURE_KIND_CANCELLED);
    assertThat(io.calls).containsExactly("delete");
  }

  @Test
  void callsHaveTheClassLoaderOfTheThreadThatOpenedTheHandle() throws IOException {
    var seen = new CopyOnWriteArrayList<ClassLoader>();
    io.before("status", () -> seen.add(Thread.currentThread().getContextClassLoader()));
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try (var loader = new URLClassLoader(new URL[0], usual)) {
      thread.setContextClassLoader(loader);
      run("on_thread", status(FILE));
      assertThat(seen).containsExactly(loader);
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  @Test
  void aPartitionKeepsItsPlannersFilesUnlessItIsGivenOthersOrWasStored() {
    Partition partition = open(lent().stream(must(status(FILE)))).scan().partitions().get(0);
    var other = new WatchedFileIO();
    ReadOptions withOther = ReadOptions.defaults().withDiscovery(lending.withFileIO(other));
    Partition restored = Partition.fromBytes(partition.toBytes());

    Rows.firstColumn(partition.open(allocator));
    Rows.firstColumn(partition.open(allocator, withOther));
    Rows.firstColumn(restored.open(allocator, withOther));

    assertThatThrownBy(() -> Rows.firstColumn(restored.open(allocator)))
        .hasMessageContaining("mem");
    assertThat(io.calls).hasSize(1);
    assertThat(other.calls).hasSize(2);
  }

  @Test
  void aRequestThatMakesNoSenseFailsAlone() {
    Script script =
        run(
            openFile(FILE),
            createFile(OUT),
            "file xff",
            "file x",
            status("/etc"),
            readFile(1, 8, 3),
            readFile(1, -1, 1),
            readFile(1, Long.MAX_VALUE, 2),
            readFile(2, 0, 1),
            readFile(7, 0, 1),
            writeFile(1, "x"),
            "file " + request(it -> it.getReadBuilder().setFile(1).addOffsets(0)),
            openFile(Entry.newBuilder().setLocation(FILE).setSize(-1).setVersion("v")),
            readFile(1, 9, 1));

    assertThat(failures(script))
        .map(Failure::getMessage)
        .zipSatisfy(
            List.of(
                "bad file request",
                "does not know this request",
                "expected a location",
                "has 10 bytes, so it has no 3 at offset 8",
                "at offset -1",
                "at offset " + Long.MAX_VALUE,
                "no file 2 is open for reading",
                "no file 7",
                "no file 1 is open for writing",
                "1 offsets and 0 buffers",
                "-1 bytes"),
            (message, part) -> assertThat(message).contains(part));
    assertThat(script.ledger().texts("file_data")).last().isEqualTo("9");
    assertThat(io.calls).containsOnlyOnce("read");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "null_request",
        "negative_request",
        "huge_request",
        "null_buffers",
        "negative_count",
        "huge_count",
        "null_data",
        "negative_buffer",
        "huge_buffer",
        "null_reply"
      })
  void aBadPointerOrLengthIsRefused(String how) {
    assertThat(run("file_misuse", how).ledger().texts("file_status")).containsExactly("refused");
  }

  @ParameterizedTest
  @CsvSource({
    "mem://key:secret@bucket/a, true",
    "mem://key:sec/ret@bucket/a, true",
    "jar:mem://key:secret@bucket/a.zip!/b, true",
    "mem://container@account/a, false",
    "mem://namenode:8020/a@b, false",
    "mem://[::1]:8020/a@b, false",
    "mem://bucket/12:00@b, false"
  })
  void aPasswordInALocationIsRefusedAndNotRepeated(String location, boolean refused) {
    List<Failure> failures = failures(run(status(location)));

    assertThat(io.calls).hasSize(refused ? 0 : 1);
    assertThat(failures)
        .hasSize(refused ? 1 : 0)
        .allSatisfy(
            it ->
                assertThat(it.getMessage())
                    .contains("password", "***@bucket")
                    .doesNotContain("key", "sec"));
  }
}

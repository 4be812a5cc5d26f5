package dev.nativesource.sources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.io.FileIO;
import dev.nativesource.io.FileStatus;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import dev.nativesource.s3.S3Fault;
import dev.nativesource.s3.S3Request;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The standard FileIO with AWS's provider, against a real server. */
class S3FileIOTest {
  private static final String ODD = "a b+c%20%é?#&.bin";
  private static final int THREE_PARTS = 17 << 20;

  @RegisterExtension final S3 s3 = new S3();
  private final FileIO io = FileIO.standard();

  @Test
  void listsWithOneRequest() throws IOException {
    for (String name : List.of("t/" + ODD, "t/d/e", "t2")) {
      s3.server().put(s3.key(name), random(10));
    }
    String table = s3.location("t");
    FileStatus odd = io.status(table + "/" + ODD).orElseThrow();
    FileStatus deep = io.status(table + "/d/e").orElseThrow();
    assertThat(io.status(table)).contains(FileStatus.ofDirectory(table));
    assertThat(io.status("s3://bucket")).contains(FileStatus.ofDirectory("s3://bucket"));
    assertThat(io.status(table + "/none")).isEmpty();
    assertThat(io.list(table + "/none", true)).isEmpty();
    assertThat(io.list(table + "/", false))
        .containsExactlyInAnyOrder(odd, FileStatus.ofDirectory(table + "/d"));
    s3.proxy().resetCounts();
    assertThat(io.list(table, true)).containsExactlyInAnyOrder(odd, deep);
    assertThat(s3.proxy().requests()).hasSize(1);
  }

  @Test
  void refusesAListingOfOtherKeysThanItAskedFor() {
    s3.server().put(s3.key("t/d/e"), random(10));
    assertThatThrownBy(() -> io.list("s3://bucket//" + s3.key("t"), true))
        .hasMessageContainingAll("keys that start with /", "but found " + s3.key("t/d/e"));
  }

  @Test
  void listsAndDeletesMoreThanOnePage() throws IOException {
    IntStream.range(0, 1001)
        .parallel()
        .forEach(i -> s3.server().put(s3.key("t/" + i), new byte[0]));
    s3.server().put(s3.key("t2"), random(1));
    assertThat(io.list(s3.location("t"), true)).hasSize(1001);
    io.delete(s3.location("t"));
    assertThat(s3.server().keys(s3.key(""))).containsExactly(s3.key("t2"));
  }

  @Test
  void fetchesOnlyTheRanges() throws IOException {
    byte[] bytes = random(1 << 20);
    s3.server().put(s3.key(ODD), bytes);
    FileStatus file = io.status(s3.location(ODD)).orElseThrow();
    s3.proxy().resetCounts();
    int[] starts = IntStream.range(0, 40).map(i -> bytes.length - 100 - i * 20_000).toArray();
    List<byte[]> read = read(file, 100, starts);
    for (int i = 0; i < starts.length; i++) {
      assertThat(read.get(i)).isEqualTo(Arrays.copyOfRange(bytes, starts[i], starts[i] + 100));
    }
    assertThat(s3.proxy().requests()).hasSize(40);
    assertThat(s3.proxy().bytes()).isEqualTo(4000);
  }

  @Test
  void aResponseThatIsCutOnceIsFetchedAgain() throws IOException {
    byte[] bytes = random(1 << 20);
    s3.server().put(s3.key("f"), bytes);
    s3.proxy().spoil(once(S3Request::isRead), new S3Fault.Cut(300_000));
    FileStatus file = io.status(s3.location("f")).orElseThrow();
    assertThat(read(file, bytes.length, 0)).containsExactly(bytes);
  }

  @Test
  void aRefusalIsAccessDenied() {
    s3.proxy().spoil(request -> true, new S3Fault.Refuse(403));
    String table = s3.location("t");
    assertThatThrownBy(() -> io.status(table)).isInstanceOf(AccessDeniedException.class);
    assertThatThrownBy(() -> io.list(table, false)).isInstanceOf(AccessDeniedException.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1000, 8 << 20, THREE_PARTS})
  void anUploadReplacesAnObjectAtItsFinish(int size) throws IOException {
    s3.server().put(s3.key(ODD), random(3));
    OutputFile file = io.create(s3.location(ODD));
    file.write(ByteBuffer.wrap(random(size)));
    assertThat(s3.server().get(s3.key(ODD))).isEqualTo(random(3));
    assertThat(s3.server().unfinishedUploads(s3.key(""))).hasSize(size == THREE_PARTS ? 1 : 0);
    file.finish();
    assertThat(Arrays.mismatch(s3.server().get(s3.key(ODD)), random(size))).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({
    "1000, PUT .*",
    THREE_PARTS + ", .*partNumber=2.*",
    THREE_PARTS + ", POST .*uploadId.*"
  })
  void aFailedUploadLeavesTheOldObject(int size, String failing) throws IOException {
    s3.server().put(s3.key("f"), random(3));
    s3.proxy().spoil(request -> request.toString().matches(failing), new S3Fault.Refuse(403));
    OutputFile file = io.create(s3.location("f"));
    assertThatThrownBy(
            () -> {
              file.write(ByteBuffer.wrap(random(size)));
              file.finish();
            })
        .isInstanceOf(AccessDeniedException.class);
    file.abort();
    assertThat(s3.server().get(s3.key("f"))).isEqualTo(random(3));
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, THREE_PARTS})
  void anAbortedUploadPublishesNothing(int size) throws IOException {
    OutputFile file = io.create(s3.location("f"));
    file.write(ByteBuffer.wrap(random(size)));
    file.abort();
    assertThat(s3.server().keys(s3.key(""))).isEmpty();
  }

  @Test
  void anUploadWhoseAnswerIsLostHasSucceeded() throws IOException {
    s3.proxy().spoil(S3Request::isUpload, new S3Fault.LoseResponse());
    OutputFile file = io.create(s3.location("f"));
    file.write(ByteBuffer.wrap(random(10)));
    file.finish();
    assertThat(s3.server().get(s3.key("f"))).isEqualTo(random(10));
  }

  @Test
  void renamesByCopying() throws IOException {
    s3.server().put(s3.key("t/d/" + ODD), random(10));
    s3.server().put(s3.key("f"), random(1));
    assertThat(io.hasAtomicRename(s3.location("t"))).isFalse();
    assertThatThrownBy(() -> io.rename(s3.location("f"), s3.location("t")))
        .isInstanceOf(FileAlreadyExistsException.class);
    io.rename(s3.location("t"), s3.location("u"));
    io.rename(s3.location("f"), s3.location("g"));
    assertThat(s3.server().keys(s3.key(""))).containsExactly(s3.key("g"), s3.key("u/d/" + ODD));
    assertThat(s3.server().get(s3.key("u/d/" + ODD))).isEqualTo(random(10));
  }

  private List<byte[]> read(FileStatus file, int length, int... starts) throws IOException {
    List<ByteArrayOutputStream> targets = new ArrayList<>();
    List<InputFile.Range> ranges = new ArrayList<>();
    for (int start : starts) {
      targets.add(new ByteArrayOutputStream());
      ranges.add(new InputFile.Range(start, length, Channels.newChannel(targets.getLast())));
    }
    try (InputFile input = io.open(file)) {
      input.read(ranges);
    }
    return targets.stream().map(ByteArrayOutputStream::toByteArray).toList();
  }

  private static Predicate<S3Request> once(Predicate<S3Request> chooses) {
    var done = new AtomicBoolean();
    return chooses.and(request -> !done.getAndSet(true));
  }

  private static byte[] random(int size) {
    var bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }
}

package dev.nativesource.ffm.linker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.Pointer;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.util.MemoryUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds each linker that this Java has to the same rules. */
class LinkerTest {
  static List<Linker> linkers() {
    return Stream.concat(Linkers.ffm().stream(), Stream.of(new JnaLinker())).toList();
  }

  @Test
  void aJavaWithFfmUsesIt() {
    assertThat(Linker.get().getClass().getSimpleName())
        .isEqualTo(Runtime.version().feature() >= 22 ? "FfmLinker" : "JnaLinker");
  }

  @ParameterizedTest
  @MethodSource("linkers")
  void eachArgumentArrivesWhole(Linker linker) {
    for (int count = 0; count <= Linker.MAX_ARGUMENTS; count++) {
      long[] sent = LongStream.range(0, count).map(i -> Long.MIN_VALUE + i).toArray();
      var received = new AtomicReference<long[]>();
      long function =
          linker.callback(
              count,
              arguments -> {
                received.set(arguments);
                return Long.MAX_VALUE - 1;
              });
      for (Linker caller : linkers()) {
        assertThat(caller.call(function, sent)).isEqualTo(Long.MAX_VALUE - 1);
        assertThat(received.getAndSet(null)).isEqualTo(sent);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("linkers")
  void aNarrowIntegerKeepsItsSign(Linker linker) {
    assertThat((int) linker.call(linker.system().find("abs"), -7)).isEqualTo(7);
    assertThat((int) linker.call(linker.system().find("close"), -1)).isEqualTo(-1);
  }

  @ParameterizedTest
  @MethodSource("linkers")
  void aCallbackSurvivesGarbageCollection(Linker linker) {
    long offset = System.nanoTime();
    long function = linker.callback(2, arguments -> Arrays.stream(arguments).sum() + offset);
    System.gc();
    assertThat(linker.call(function, 1, 2)).isEqualTo(offset + 3);
  }

  /** Runs in a class loader that has its own copies of the SDK and of JNA. */
  public static final class Plugin implements LongSupplier {
    @Override
    public long getAsLong() {
      return new JnaLinker().callback(1, arguments -> arguments[0] + 1);
    }
  }

  @Test
  void aCallbackOutlivesItsPlugin() throws Exception {
    URL[] jars =
        Stream.of(Plugin.class, Linker.class, Pointer.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    var loader = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
    long function =
        ((LongSupplier) loader.loadClass(Plugin.class.getName()).getConstructor().newInstance())
            .getAsLong();
    var abandoned = new WeakReference<>(loader);
    loader = null;
    System.gc();
    assertThat(abandoned.get()).isNotNull();
    assertThat(new JnaLinker().call(function, 41)).isEqualTo(42);
  }

  @ParameterizedTest
  @MethodSource("linkers")
  void aNativeThreadCallsBackAsADaemonAndLeavesWhenItEnds(Linker linker) {
    List<Thread> threads = new CopyOnWriteArrayList<>();
    long body = linker.callback(1, arguments -> threads.add(Thread.currentThread()) ? 1 : 0);
    Linker.Symbols libc = linker.system();
    long id = MemoryUtil.allocateMemory(Long.BYTES);
    assertThat((int) linker.call(libc.find("pthread_create"), id, 0, body, 0)).isZero();
    assertThat((int) linker.call(libc.find("pthread_join"), MemoryUtil.getLong(id), 0)).isZero();
    MemoryUtil.freeMemory(id);
    assertThat(threads).singleElement().matches(Thread::isDaemon).matches(it -> !it.isAlive());
  }

  @ParameterizedTest
  @MethodSource("linkers")
  void whatIsMissingIsReported(Linker linker) {
    assertThat(linker.system().find("no_such_symbol")).isZero();
    assertThatThrownBy(() -> linker.load(Path.of("/no/such/library.so")))
        .isInstanceOf(UnsatisfiedLinkError.class);
  }
}

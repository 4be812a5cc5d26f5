package dev.nativesource.flink;

import static dev.nativesource.flink.Cluster.await;
import static dev.nativesource.flink.Samples.scripted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.nativesource.NativeSource;
import dev.nativesource.flink.Controls.Mishap;
import dev.nativesource.flink.sink.NativeFlinkSink;
import dev.nativesource.flink.source.EnumeratorState;
import dev.nativesource.flink.source.NativeFlinkSource;
import dev.nativesource.flink.source.NativeSourceSplit;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.stream.Offset;
import dev.nativesource.testlibrary.Commands;
import dev.nativesource.testlibrary.Rows;
import dev.nativesource.testlibrary.Script;
import dev.nativesource.write.WriteMode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.arrow.memory.RootAllocator;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.NoWatermarksGenerator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LifetimeTest {
  private static final int JOBS_IN_A_ROUND = 10;
  private static final Set<ClassLoader> JOB_LOADERS = ConcurrentHashMap.newKeySet();

  private final Script source = new Script().option("shape", "string1").option("partitions", 2);
  private final Script sink = new Script().option("capabilities", 4).on("write", "discard");

  /** Each job has a class loader of its own, with the SDK on its path too, as in a fat jar. */
  private StreamExecutionEnvironment copyJob() {
    String classPath =
        Stream.of(NativeSource.class, NativeFlinkSource.class, RootAllocator.class)
            .map(type -> "'" + type.getProtectionDomain().getCodeSource().getLocation() + "'")
            .collect(Collectors.joining(";"));
    StreamExecutionEnvironment environment =
        Cluster.environment(Map.of("pipeline.classpaths", classPath));
    NativeFlinkSource rows = NativeFlinkSource.of(scripted(source));
    environment
        .fromSource(rows, notingTheLoader(), "rows")
        .sinkTo(new NativeFlinkSink(scripted(sink), rows.rowType(), WriteMode.APPEND));
    return environment;
  }

  private static WatermarkStrategy<RowData> notingTheLoader() {
    return context -> {
      JOB_LOADERS.add(Thread.currentThread().getContextClassLoader());
      return new NoWatermarksGenerator<>();
    };
  }

  /** Returns each loaded class of the SDK and of Arrow, once for each time that it is loaded. */
  private static List<String> loadedClasses() throws JMException {
    Object hierarchy =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "vmClassHierarchy",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
    return hierarchy
        .toString()
        .lines()
        .map(line -> line.replaceFirst("^[| -]*", ""))
        .filter(
            name -> name.startsWith("dev.nativesource.") || name.startsWith("org.apache.arrow."))
        // The JVM makes these for each lambda and pattern switch, under one name.
        .filter(name -> !name.contains("$$"))
        .map(name -> name.substring(0, name.indexOf('/')))
        .toList();
  }

  /** Flink closes an enumerator on another thread, perhaps after the job's result is known. */
  private void assertNothingIsLeft() throws Exception {
    await(
        "the last thread",
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("native-source-")));
    for (Script script : List.of(source, sink)) {
      await("the last handle", () -> script.ledger().count("live_handles") == 0);
      script.ledger().assertClean();
    }
  }

  /** Runs jobs, and returns the bytes of metaspace in use once their class loaders are gone. */
  private long metaspaceAfterARound() throws Exception {
    JOB_LOADERS.clear();
    for (int job = 0; job < JOBS_IN_A_ROUND; job++) {
      copyJob().execute();
    }
    Set<ClassLoader> loaders = Collections.newSetFromMap(new WeakHashMap<>());
    loaders.addAll(JOB_LOADERS);
    assertThat(loaders.size()).isEqualTo(JOBS_IN_A_ROUND);
    JOB_LOADERS.clear();
    await(
        "the collection of the jobs' class loaders",
        () -> {
          System.gc();
          // Flink's pools start threads when they like, and each inherits a job's loader.
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> !thread.getName().matches("native-?source-.*"))
              .forEach(thread -> loaders.remove(thread.getContextClassLoader()));
          return loaders.size() <= JOBS_IN_A_ROUND / 2;
        });
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getName().equals("Metaspace"))
        .findFirst()
        .orElseThrow()
        .getUsage()
        .getUsed();
  }

  @Test
  void fiftyJobsLeaveNothingBehindAndMetaspaceStaysFlat() throws Exception {
    List<Long> growth = new ArrayList<>();
    long used = metaspaceAfterARound();
    while (growth.size() < 4) {
      long before = used;
      used = metaspaceAfterARound();
      growth.add(used - before);
    }
    // A leak shows in every round. Flink's timers and the JVM load classes too, but each only once.
    assertThat(growth).anyMatch(bytes -> bytes < JOBS_IN_A_ROUND * 26_000);
    assertThat(sink.ledger().texts("commit")).hasSize(50);
    assertThat(sink.ledger().texts("abort")).isEmpty();
    assertNothingIsLeft();
    assertThat(loadedClasses())
        .contains("dev.nativesource.ffm.NativeLibrary", NativeFlinkSink.class.getName())
        .doesNotHaveDuplicates();
  }

  /** Returns a context with no readers, whose timer fires once. */
  @SuppressWarnings("unchecked")
  private static SplitEnumeratorContext<NativeSourceSplit> contextWithoutReaders() {
    return (SplitEnumeratorContext<NativeSourceSplit>)
        Proxy.newProxyInstance(
            LifetimeTest.class.getClassLoader(),
            new Class<?>[] {SplitEnumeratorContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "currentParallelism" -> 0;
                  case "registeredReaders" -> Map.of();
                  case "callAsync" -> {
                    ((BiConsumer<Object, Throwable>) arguments[1]).accept(true, null);
                    yield null;
                  }
                  default -> null;
                });
  }

  @Test
  void anEnumeratorOpensNothingUntilItStartsAndClosesWhileTheLibraryIsStuck() throws Exception {
    source.option("capabilities", "1 2").on("latest_offset", "await_streams 1");
    var enumerator =
        NativeFlinkSource.of(scripted(source)).stream(Duration.ofMillis(10))
            .restoreEnumerator(
                contextWithoutReaders(), new EnumeratorState(List.of(), new Offset("0"), 0));
    assertThat(source.ledger().count("live_handles")).isZero();

    enumerator.start();
    await("the call", () -> source.ledger().steps().contains("latest_offset"));
    enumerator.close();
    assertThat(source.ledger().count("live_handles")).isOne();

    // Reading a partition lets the call return.
    try (var allocator = new RootAllocator();
        NativeSource other = source.open()) {
      assertThat(Rows.drain(other.scan().read(allocator))).isNotEmpty();
    }
    assertNothingIsLeft();
  }

  @Test
  void cancellingInterruptsTheLibrary() throws Exception {
    source.on("read", "await_interrupt");
    JobClient job = copyJob().executeAsync();
    await("a read", () -> source.ledger().steps().contains("read"));
    job.cancel().get();
    Cluster.FLINK.requestJobResult(job.getJobID()).get();
    assertThat(sink.ledger().steps()).doesNotContain("commit");
    assertNothingIsLeft();
  }

  @Test
  void aFailedCommitThatACheckpointHoldsIsNotAborted() throws Exception {
    sink.on("commit", Commands.fail("the disk is full"));
    StreamExecutionEnvironment environment = copyJob().enableCheckpointing(10);
    assertThatThrownBy(environment::execute).rootCause().hasMessageContaining("the disk is full");
    Set<Long> aborted =
        sink.ledger().requests("abort", Messages.CallRequest.parser()).stream()
            .map(call -> call.getAbort().getEpochId())
            .collect(Collectors.toSet());
    assertThat(sink.ledger().requests("commit", Messages.CallRequest.parser()))
        .isNotEmpty()
        .noneMatch(call -> aborted.contains(call.getCommit().getEpochId()));
    assertNothingIsLeft();
  }

  @ParameterizedTest
  @EnumSource(RuntimeExecutionMode.class)
  void aFailedCommitOfAJobWithoutCheckpointsIsAborted(RuntimeExecutionMode mode) throws Exception {
    sink.on("commit", Commands.fail("the disk is full"));
    assertThatThrownBy(() -> copyJob().setRuntimeMode(mode).execute())
        .rootCause()
        .hasMessageContaining("the disk is full");
    assertThat(sink.ledger().steps()).containsOnlyOnce("commit", "abort");
    assertNothingIsLeft();
  }

  @Test
  void aJobIsCancelledWhileItsLibraryPlans() throws Exception {
    source.on("plan_partitions", "await_streams 1");
    JobClient job = copyJob().executeAsync();
    await("the call", () -> source.ledger().steps().contains("plan_partitions"));
    job.cancel().get();
    Cluster.FLINK.requestJobResult(job.getJobID()).get();
    assertThat(source.ledger().count("live_handles")).as("the stuck call's handle").isPositive();

    // Reading a partition lets the call return.
    try (var allocator = new RootAllocator();
        NativeSource other = source.on("plan_partitions", "await_streams 0").open()) {
      assertThat(Rows.drain(other.scan().read(allocator))).isNotEmpty();
    }
    assertNothingIsLeft();
  }

  @Test
  void aStreamCommitsAnOffsetOnlyWhenACheckpointHasAllOfItsRows() throws Exception {
    source.option("capabilities", 2);
    NativeFlinkSource stream = NativeFlinkSource.of(scripted(source)).stream(Duration.ofMillis(10));
    try (var job = new SteeredJob(stream, scripted(sink), SteeredJob.CHECKPOINTS)) {
      job.emit(100, 100);
      job.checkpoint();
      job.suffer(Mishap.WHILE_READING);
      job.checkpoint();
      assertThat(source.ledger().steps()).doesNotContain("commit_offset");
      job.releaseAll();
      job.checkpointUntil("the offset", () -> source.ledger().steps().contains("commit_offset"));
    }
    assertThat(source.ledger().texts("initial_offset")).hasSize(1);
    assertNothingIsLeft();
  }

  @Test
  void stateOfAnUnknownVersionIsRefused() {
    NativeFlinkSource rows = NativeFlinkSource.of(scripted(source));
    var writes = new NativeFlinkSink(scripted(sink), rows.rowType(), WriteMode.APPEND);
    Map.of(
            "split", rows.getSplitSerializer(),
            "enumerator state", rows.getEnumeratorCheckpointSerializer(),
            "writer state", writes.getWriterStateSerializer(),
            "committable", writes.getCommittableSerializer())
        .forEach(
            (kind, format) ->
                assertThatThrownBy(() -> format.deserialize(9, new byte[0]))
                    .isInstanceOf(IOException.class)
                    .hasMessage(
                        "This %s has format version 9, and this release reads versions 1 to %d",
                        kind, format.getVersion()));
  }
}

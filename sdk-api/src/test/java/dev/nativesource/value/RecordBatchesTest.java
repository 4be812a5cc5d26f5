package dev.nativesource.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.schema.StoredAs;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordBatchesTest {
  private static <T extends Record> void assertRefused(Class<T> type, T record, String... words) {
    try (var allocator = new RootAllocator()) {
      assertThatIllegalArgumentException()
          .isThrownBy(
              () -> {
                try (var batches = RecordBatches.of(type, List.of(record).iterator(), allocator)) {
                  batches.loadNextBatch();
                }
              })
          .withMessageContainingAll(words);
    }
  }

  @Test
  void eachComponentIsAColumnOfItsName() {
    record Pair<A>(A first, int second) {}
    record Order(
        long orderId,
        BigDecimal total,
        @StoredAs("decimal(5,2)") List<BigDecimal> prices,
        Optional<Instant> paid,
        Pair<String> pair) {}
    assertThat(RecordBatches.schemaOf(Order.class))
        .hasToString(
            "orderId bigint not null, total decimal(38,18), prices array<decimal(5,2)>,"
                + " paid timestamp, pair struct<first:string,second:int>");
  }

  @Test
  void noValueIsRoundedOrReplaced() {
    record Price(@StoredAs("decimal(4,2)") BigDecimal value) {}
    record Event(Instant at) {}
    record Day(LocalDate day) {}
    record Note(String text) {}
    record Counts(Map<String, Long> counts) {}
    for (String value : List.of("1.005", "100", "1E+1000000000", "1E-1000000000")) {
      assertRefused(Price.class, new Price(new BigDecimal(value)), "Price.value", "decimal(4,2)");
    }
    assertRefused(Event.class, new Event(Instant.ofEpochSecond(-1, 1)), "Event.at", "@StoredAs");
    assertRefused(Event.class, new Event(Instant.MIN), "Event.at");
    assertRefused(Day.class, new Day(LocalDate.MAX), "Day.day");
    assertRefused(Note.class, new Note("why? \uD800"), "Note.text", "surrogate");
    assertRefused(Counts.class, new Counts(Collections.singletonMap(null, 1L)), "null key");
  }

  @Test
  void aRecordWithoutAColumnTypeIsRefused() {
    record Old(Date at) {}
    record Wrong(@StoredAs("int") long id) {}
    record Misspelt(@StoredAs("decimel(4,2)") BigDecimal price) {}
    record Node(Optional<Node> next) {}
    record Growing<A>(Growing<List<A>> next) {}
    assertRefused(Old.class, new Old(null), "Date in Old.at");
    assertRefused(Wrong.class, new Wrong(1), "Wrong.id cannot be stored as int");
    assertRefused(Misspelt.class, new Misspelt(null), "Misspelt.price", "decimel");
    assertRefused(Node.class, new Node(Optional.empty()), "Node is recursive");
    assertRefused(Growing.class, new Growing<>(null), "recursive");
  }

  @Test
  void aClosedModuleIsToldWhatToOpen(@TempDir Path directory) throws Exception {
    Path module = Files.writeString(directory.resolve("module-info.java"), "module shop {}");
    Path order = directory.resolve("Order.java");
    Files.writeString(order, "package shop.model; public record Order(long id) {}");
    Path classes = directory.resolve("classes");
    ToolProvider.findFirst("javac")
        .orElseThrow()
        .run(System.out, System.err, "-d", "" + classes, "" + module, "" + order);
    ModuleLayer boot = ModuleLayer.boot();
    var modules =
        boot.configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), List.of("shop"));
    Class<?> type =
        boot.defineModulesWithOneLoader(modules, ClassLoader.getSystemClassLoader())
            .findLoader("shop")
            .loadClass("shop.model.Order");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RecordBatches.schemaOf(type.asSubclass(Record.class)))
        .withMessageEndingWith("Add \"opens shop.model;\" to module shop");
  }

  @Test
  void largeRecordsMakeShortBatches() throws IOException {
    record Page(List<String> lines) {}
    var page = new Page(Collections.nCopies(1000, "x".repeat(1000)));
    try (var allocator = new RootAllocator(64 << 20);
        var batches =
            RecordBatches.of(Page.class, Stream.generate(() -> page).iterator(), allocator)) {
      for (int batch = 0; batch < 10; batch++) {
        assertThat(batches.loadNextBatch()).isTrue();
        assertThat(batches.getVectorSchemaRoot().getRowCount()).isEqualTo(9);
      }
    }
  }
}

package dev.nativesource.testlibrary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.internal.protobuf.InvalidProtocolBufferException;
import dev.nativesource.internal.protobuf.Parser;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.RootAllocator;

/**
 * The test library's counters and journal at one moment. They are read as the rows of a source, so
 * it does not matter in which process the library runs.
 */
public final class Ledger {
  private static final List<String> FAULTS =
      List.of(
          "live_handles",
          "live_streams",
          "live_schemas",
          "live_batches",
          "double_releases",
          "overlapping_calls",
          "closes_before_release",
          "bad_arguments");

  private record Event(String step, String hex) {}

  private final Map<String, Long> counters = new HashMap<>();
  private final List<Event> journal = new ArrayList<>();

  private Ledger(String report) {
    for (String line : report.lines().toList()) {
      String[] words = line.split(" ", 2);
      if (words[1].startsWith("x")) {
        journal.add(new Event(words[0], words[1].substring(1)));
      } else {
        counters.put(words[0], Long.parseLong(words[1]));
      }
    }
  }

  static Ledger read(String name, Discovery discovery) {
    try (var allocator = new RootAllocator();
        var source = NativeSource.open(TestLibrary.NAME, Map.of("report", name), discovery)) {
      return new Ledger((String) Rows.firstColumn(source.scan().read(allocator)).get(0));
    }
  }

  public long count(String counter) {
    return counters.get(counter);
  }

  /** Returns the steps that the library was called for, in order. */
  public List<String> steps() {
    return journal.stream().map(Event::step).toList();
  }

  /** Returns the bytes of each call of a step. */
  public List<byte[]> details(String step) {
    return journal.stream()
        .filter(event -> event.step().equals(step))
        .map(event -> HexFormat.of().parseHex(event.hex()))
        .toList();
  }

  public List<String> texts(String step) {
    return details(step).stream().map(bytes -> new String(bytes, StandardCharsets.UTF_8)).toList();
  }

  public <T> List<T> requests(String step, Parser<T> parser) {
    List<T> requests = new ArrayList<>();
    for (byte[] bytes : details(step)) {
      try {
        requests.add(parser.parseFrom(bytes));
      } catch (InvalidProtocolBufferException e) {
        throw new AssertionError("The host sent an undecodable request to " + step, e);
      }
    }
    return requests;
  }

  /** Returns the request of a step that must have been called once. */
  public <T> T request(String step, Parser<T> parser) {
    List<T> requests = requests(step, parser);
    assertThat(requests).as(step).hasSize(1);
    return requests.get(0);
  }

  /** Checks that everything was released, once and in order, and that no calls overlapped. */
  public void assertClean() {
    FAULTS.forEach(counter -> assertThat(count(counter)).as(counter).isZero());
  }
}

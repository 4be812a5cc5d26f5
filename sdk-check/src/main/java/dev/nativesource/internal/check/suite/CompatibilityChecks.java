package dev.nativesource.internal.check.suite;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.PartitionCursor;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.StreamPlanner;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.check.rows.Digest;
import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.internal.messages.Channel;
import dev.nativesource.internal.messages.Exchange;
import dev.nativesource.internal.messages.MessageSourceHandle;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Meets the library as a later host would, and as one with other extensions. */
final class CompatibilityChecks {
  /** A host looks for these on the data source, before it opens anything else. */
  private static final Set<Extension> DECLARED_BY_SOURCE =
      EnumSet.of(
          Extension.EXTENSION_STATISTICS,
          Extension.EXTENSION_METRICS,
          Extension.EXTENSION_EXACT_FILTERS,
          Extension.EXTENSION_ADMISSION_CONTROL,
          Extension.EXTENSION_ARROW_TYPES,
          Extension.EXTENSION_NESTED_FIELDS,
          Extension.EXTENSION_AGGREGATES,
          Extension.EXTENSION_TOP_N,
          Extension.EXTENSION_RUNTIME_FILTERS,
          Extension.EXTENSION_PARTITION_ATTRIBUTES);

  private CompatibilityChecks() {}

  static String unknownFields(SourceUnderTest subject) {
    HostExchange later = subject.host().withUnknownFields();
    Declarations declared = subject.declared();
    subject.trace().request("open the source, with unknown fields");
    try (MessageSourceHandle source = later.driver().openSource(declared.source())) {
      if (!source.channel().reply().getCapabilitiesList().equals(declared.capabilities())) {
        throw Fault.violation("unknown fields changed its capabilities");
      }
      subject.trace().request("a call that version 1 lacks");
      InterfaceChecks.isRefused(() -> later.callUnknown(source.channel()));
    }
    if (declared.plansReads() && subject.target().schema() == null) {
      subject.trace().request("infer the schema, with unknown fields");
      if (!subject.inferSchema(later).equals(subject.inferSchema(subject.host()))) {
        throw Fault.violation("unknown fields changed its schema");
      }
    }
    try {
      return "an open, a call and "
          + sameRows(subject, subject.reference(), later, "with unknown fields");
    } catch (SkipException nothingToRead) {
      return "an open and a call";
    }
  }

  /** Compares another host's scans with a reference, and its stream with this host's. */
  static String sameRows(
      SourceUnderTest subject, ReferenceScan reference, HostExchange other, String how) {
    boolean batches = subject.declared().readsBatches();
    String covered =
        reference.compare(
            other, batches ? reference.requests().assortment() : List.of(Request.PLAIN));
    if (batches && subject.declared().readsStreams()) {
      Optional<StreamPlanner> stream = usableStream(subject, reference.sample().schema());
      stream.ifPresent(
          range ->
              StreamChecks.digest(subject, range, subject.host())
                  .confirm(StreamChecks.digest(subject, range, other), how));
    }
    return covered;
  }

  /** A stream that fails in any case is another check's finding. */
  private static Optional<StreamPlanner> usableStream(
      SourceUnderTest subject, SourceSchema schema) {
    try {
      StreamPlanner range = subject.stream().withSchema(schema);
      Digest first = StreamChecks.digest(subject, range, subject.host());
      first.confirm(StreamChecks.digest(subject, range, subject.host()), "");
      return Optional.of(range);
    } catch (Fault fault) {
      return Optional.empty();
    }
  }

  static String extensions(SourceUnderTest subject) {
    Set<String> kinds = new LinkedHashSet<>();
    List<List<Integer>> offers = new ArrayList<>(List.of(List.of(), Exchange.ALL_EXTENSIONS));
    Exchange.ALL_EXTENSIONS.forEach(extension -> offers.add(List.of(extension)));
    if (subject.declared().needsHostFiles()) {
      offers.removeIf(offer -> !offer.contains(Extension.EXTENSION_HOST_FILES_VALUE));
    }
    for (List<Integer> offer : offers) {
      HostExchange host = subject.host().offering(offer);
      openEachKind(
          subject,
          host,
          handle -> {
            kinds.add(HostExchange.messageName(handle.object()));
            subject
                .trace()
                .request(
                    "open a "
                        + HostExchange.messageName(handle.object())
                        + " and offer the extensions "
                        + offer);
            requireOffered(subject.declared(), handle, offer);
          });
    }
    return Counts.of(offers.size(), "offer") + " to " + String.join(", ", kinds);
  }

  private static void openEachKind(
      SourceUnderTest subject, HostExchange host, Consumer<Channel> inspect) {
    Declarations declared = subject.declared();
    subject
        .trace()
        .request("open each kind of handle and offer the extensions " + host.extensions());
    try (var source = host.driver().openSource(declared.source())) {
      inspect.accept(source.channel());
    }
    if (!declared.plansReads()) {
      return;
    }
    try {
      SourceSchema schema = subject.schemaFor(host);
      if (declared.readsStreams()) {
        try (var reader = host.driver().openStream(declared.source(), schema)) {
          inspect.accept(reader.channel());
        }
      }
      if (declared.readsBatches()) {
        try (var reader = subject.batch().withSchema(schema).open(host)) {
          inspect.accept(reader.channel());
        }
      }
      Plan plan = subject.plan(subject.planner().withSchema(schema), host);
      if (!plan.partitions().isEmpty()) {
        try (PartitionCursor cursor = plan.open(host, 0)) {
          inspect.accept(cursor.handle().channel());
        }
      }
    } catch (SkipException noSchema) {
      // Without one, no reader opens.
    } catch (Fault fault) {
      // A library may find as it plans that a value has no basic form. VersionOneCheck judges that.
      if (fault.code() != ErrorCode.SOURCE_FAILED || !lacksBasicForm(subject, host)) {
        throw fault;
      }
    }
  }

  private static boolean lacksBasicForm(SourceUnderTest subject, HostExchange host) {
    if (host.offers(Extension.EXTENSION_ARROW_TYPES) || subject.schema().isBasic()) {
      return false;
    }
    Sample sample = subject.reference().sample();
    return !IntStream.range(0, sample.schema().columns().size()).allMatch(sample::fitsBasicForm);
  }

  private static void requireOffered(Declarations declared, Channel handle, List<Integer> offer) {
    for (int number : handle.companion().getExtensionsValueList()) {
      Extension extension = Extension.forNumber(number);
      String name = extension == null ? "number " + number : Declarations.words(extension);
      if (!offer.contains(number)) {
        throw Fault.violation("it lists the extension " + name + ", which the host did not offer");
      }
      if (extension != null && DECLARED_BY_SOURCE.contains(extension) && !declared.has(extension)) {
        throw Fault.violation(
            "its "
                + HostExchange.messageName(handle.object())
                + " lists the extension "
                + name
                + ", but its data source does not");
      }
    }
  }
}

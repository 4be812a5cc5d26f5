package dev.nativesource.internal.check.suite;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.messages.Channel;
import dev.nativesource.internal.messages.MessageSourceHandle;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a source said of itself when it opened.
 *
 * @param catalog the source as it was given, if that is a catalog
 * @param readable false if its options name nothing to read
 * @param remark empty, or how this differs from the source as it was given
 */
record Declarations(
    SourceDefinition source,
    List<Messages.Capability> capabilities,
    OpenReplyCompanion companion,
    @Nullable SourceDefinition catalog,
    boolean readable,
    String remark) {
  private static final Pattern LOCATION =
      Pattern.compile("(?i)(?:^|\")(?!file:)[a-z][a-z0-9+.-]++:(?:[a-z]++:)?/");

  /** Opens the source, or the first of its tables if it is only a catalog. */
  static Declarations of(SourceUnderTest subject) {
    Declarations given = given(subject);
    if (!given.has(Extension.EXTENSION_CATALOG) || given.isTable(subject)) {
      return given;
    }
    return CatalogCheck.firstTable(subject, given.source)
        .map(
            table ->
                open(subject, table.source())
                    .standingFor(
                        given,
                        true,
                        "it is a catalog, so the checks read its table " + table.name()))
        .orElseGet(
            () ->
                given.standingFor(
                    given,
                    false,
                    "it is a catalog without a table that opens, so nothing is read"));
  }

  /** A sink may need no options but its destination, and may not open without that. */
  private static Declarations given(SourceUnderTest subject) {
    Target target = subject.target();
    try {
      return open(subject, new SourceDefinition(target.name(), target.options()));
    } catch (Fault fault) {
      if (fault.code() != ErrorCode.SOURCE_FAILED
          || !target.options().isEmpty()
          || target.scratch() == null) {
        throw fault;
      }
      Declarations sink = open(subject, new SourceDefinition(target.name(), target.scratch()));
      return sink.standingFor(
          sink, false, "opened with the scratch destination, so nothing is read");
    }
  }

  static Declarations open(SourceUnderTest subject, SourceDefinition source) {
    try (MessageSourceHandle handle = subject.host().driver().openSource(source)) {
      subject.learnSecrets(handle.secretOptions());
      Channel channel = handle.channel();
      return new Declarations(
          source,
          List.copyOf(channel.reply().getCapabilitiesList()),
          channel.companion(),
          channel.has(Extension.EXTENSION_CATALOG) ? source : null,
          true,
          "");
    }
  }

  private Declarations standingFor(Declarations given, boolean hasRows, String why) {
    return new Declarations(source, capabilities, companion, given.catalog, hasRows, why);
  }

  /** Returns whether it reads, and has columns of its own or from the user. */
  private boolean isTable(SourceUnderTest subject) {
    if (!plansReads()) {
      return readsFiles();
    }
    try (SourceHandle handle = subject.host().driver().openSource(source)) {
      return handle.inferSchema().isPresent() || subject.target().schema() != null;
    } catch (Fault fault) {
      // Any other fault is for the check of the schema to report.
      return fault.code() != ErrorCode.SOURCE_FAILED;
    }
  }

  boolean has(Extension extension) {
    return companion.getExtensionsList().contains(extension);
  }

  void require(Extension extension) {
    if (!has(extension)) {
      throw SkipException.undeclared(words(extension));
    }
  }

  /** Returns whether an option names a location, alone or in a JSON array. */
  boolean needsHostFiles() {
    return has(Extension.EXTENSION_HOST_FILES)
        && source.options().values().stream().anyMatch(LOCATION.asPredicate());
  }

  boolean readsBatches() {
    return readable && capabilities.contains(Messages.Capability.CAPABILITY_BATCH_READ);
  }

  boolean readsStreams() {
    return readable && capabilities.contains(Messages.Capability.CAPABILITY_MICRO_BATCH_READ);
  }

  /** Returns whether it reads without the host naming a file. */
  boolean plansReads() {
    return readsBatches() || readsStreams();
  }

  boolean readsFiles() {
    return readable
        && has(Extension.EXTENSION_FILE_FORMAT)
        && companion.getFileFormat().getReadable();
  }

  /** Turns EXTENSION_EXACT_FILTERS into "exact filters". */
  static String words(Enum<?> value) {
    return value
        .name()
        .replaceFirst("^(EXTENSION|CAPABILITY)_", "")
        .replace('_', ' ')
        .toLowerCase(Locale.ROOT);
  }

  /** Options can be secrets. */
  @Override
  public String toString() {
    return "Declared[" + source.name() + "]";
  }
}

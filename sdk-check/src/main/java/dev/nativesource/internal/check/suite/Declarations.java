package dev.nativesource.internal.check.suite;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.messages.MessageSourceHandle;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenReplyCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.spi.Fault;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What a source said of itself when it opened.
 *
 * @param onlyScratch whether it was opened with the scratch destination, which has nothing to read
 */
record Declarations(
    SourceDefinition source,
    List<Messages.Capability> capabilities,
    OpenReplyCompanion companion,
    boolean onlyScratch) {
  private static final Pattern LOCATION =
      Pattern.compile("(?i)(?:^|\")(?!file:)[a-z][a-z0-9+.-]++:(?:[a-z]++:)?/");

  /** A sink may need no options but its destination, and may not open without that. */
  static Declarations of(HostExchange host, Target target) {
    try {
      return of(host, target.name(), target.options(), false);
    } catch (Fault fault) {
      if (fault.code() != ErrorCode.SOURCE_FAILED
          || !target.options().isEmpty()
          || target.scratch() == null) {
        throw fault;
      }
      return of(host, target.name(), target.scratch(), true);
    }
  }

  private static Declarations of(
      HostExchange host, String name, Map<String, String> options, boolean onlyScratch) {
    var source = new SourceDefinition(name, options);
    try (MessageSourceHandle handle = host.driver().openSource(source)) {
      return new Declarations(
          source,
          List.copyOf(handle.channel().reply().getCapabilitiesList()),
          handle.channel().companion(),
          onlyScratch);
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
    return !onlyScratch && capabilities.contains(Messages.Capability.CAPABILITY_BATCH_READ);
  }

  boolean readsStreams() {
    return !onlyScratch && capabilities.contains(Messages.Capability.CAPABILITY_MICRO_BATCH_READ);
  }

  /** Returns whether it reads without the host naming a file. */
  boolean plansReads() {
    return readsBatches() || readsStreams();
  }

  boolean readsFiles() {
    return !onlyScratch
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

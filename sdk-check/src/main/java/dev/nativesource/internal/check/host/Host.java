package dev.nativesource.internal.check.host;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.nativesource.ffm.StrictLibrary;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Extensions.OpenRequestCompanion;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.spi.Backend;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Opens a library's handles as one kind of host would. Immutable.
 *
 * @param offered the numbers of its extensions
 * @param fromTheFuture whether its requests have fields that no library knows
 */
public record Host(
    StrictLibrary library,
    BufferAllocator allocator,
    Trace trace,
    List<Integer> offered,
    boolean fromTheFuture) {
  public static final List<Integer> ALL_EXTENSIONS =
      EnumSet.complementOf(EnumSet.of(Extension.EXTENSION_UNSPECIFIED, Extension.UNRECOGNIZED))
          .stream()
          .map(Extension::getNumber)
          .toList();

  public Host offering(List<Integer> extensions) {
    return new Host(library, allocator, trace, extensions, fromTheFuture);
  }

  public Host without(Extension extension) {
    return offering(offered.stream().filter(number -> number != extension.getNumber()).toList());
  }

  /** Returns a later version of this host, with more fields and one more extension. */
  public Host withUnknownFields() {
    List<Integer> more = new ArrayList<>(offered);
    more.add(UnknownFields.EXTENSION);
    return new Host(library, allocator, trace, more, true);
  }

  boolean offers(Extension extension) {
    return offered.contains(extension.getNumber());
  }

  public Handle open(Messages.DataSource source) {
    return open(OpenRequest.newBuilder().setDataSource(source));
  }

  public Handle open(OpenRequest.Builder request) {
    return open(request, OpenRequestCompanion.newBuilder());
  }

  Handle open(OpenRequest.Builder request, OpenRequestCompanion.Builder companion) {
    byte[] bytes =
        encode(request.setProtocolVersion(1).build())
            .concat(companion.addAllExtensionsValue(offered).build().toByteString())
            .toByteArray();
    Backend.Library functions =
        offers(Extension.EXTENSION_ENCODINGS) ? library.takingSlices() : library.refusingSlices();
    String kind =
        request.getObjectCase() == OpenRequest.ObjectCase.OBJECT_NOT_SET
            ? "unknown object"
            : messageName(request.getObjectCase());
    return trace.call("open " + kind, () -> new Handle(this, kind, functions.open(bytes)));
  }

  ByteString encode(Message request) {
    return (fromTheFuture ? UnknownFields.addTo(request) : request).toByteString();
  }

  /** Turns a case of a oneof, such as PUSH_LIMIT, into PushLimit. */
  static String messageName(Enum<?> choice) {
    return Stream.of(choice.name().split("_", -1))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(joining());
  }
}

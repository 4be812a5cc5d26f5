package dev.nativesource.internal.messages;

import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protobuf.Message;
import dev.nativesource.internal.wire.Extensions.Extension;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Supplier;

/**
 * How a {@link MessageDriver} sends its requests. The defaults are this release's. The conformance
 * checker has its own, to act as an earlier or a later host and to trace each call.
 */
public interface Exchange {
  /** The numbers of the extensions that this release knows. */
  List<Integer> ALL_EXTENSIONS =
      EnumSet.complementOf(EnumSet.of(Extension.EXTENSION_UNSPECIFIED, Extension.UNRECOGNIZED))
          .stream()
          .map(Extension::getNumber)
          .toList();

  Exchange STANDARD = new Exchange() {};

  /** A kind of entry into a library. */
  enum Step {
    OPEN,
    CALL,
    CLOSE
  }

  /** Returns the numbers of the extensions to offer. */
  default List<Integer> extensions() {
    return ALL_EXTENSIONS;
  }

  default ByteString encode(Message request) {
    return request.toByteString();
  }

  /**
   * Runs work that enters the library and reads its reply.
   *
   * @param subject the case of a request's oneof: the kind of object, or the call
   */
  default <T> T enter(Step step, Enum<?> subject, Supplier<T> work) {
    return work.get();
  }
}

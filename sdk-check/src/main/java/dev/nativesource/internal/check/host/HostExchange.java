package dev.nativesource.internal.check.host;

import static java.util.stream.Collectors.joining;

import dev.nativesource.ffm.StrictLibrary;
import dev.nativesource.internal.messages.Channel;
import dev.nativesource.internal.messages.Exchange;
import dev.nativesource.internal.messages.MessageDriver;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.internal.protobuf.Message;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages.CallRequest;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.io.FileIO;
import dev.nativesource.secret.Secrets;
import dev.nativesource.spi.Backend;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Opens a library's handles as one kind of host would. Immutable.
 *
 * @param extensions the numbers of those that it offers
 * @param fromTheFuture whether its requests have fields that no library knows
 */
public record HostExchange(
    StrictLibrary library,
    BufferAllocator allocator,
    Trace trace,
    List<Integer> extensions,
    boolean fromTheFuture,
    FileIO files,
    SecretOptions secrets)
    implements Exchange {
  public HostExchange offering(List<Integer> others) {
    return new HostExchange(library, allocator, trace, others, fromTheFuture, files, secrets);
  }

  public HostExchange lending(FileIO others) {
    return new HostExchange(library, allocator, trace, extensions, fromTheFuture, others, secrets);
  }

  public HostExchange without(Extension extension) {
    return offering(extensions.stream().filter(number -> number != extension.getNumber()).toList());
  }

  /** Returns a later version of this host, with more fields and one more extension. */
  public HostExchange withUnknownFields() {
    List<Integer> more = new ArrayList<>(extensions);
    more.add(UnknownFields.EXTENSION);
    return new HostExchange(library, allocator, trace, more, true, files, secrets);
  }

  public boolean offers(Extension extension) {
    return extensions.contains(extension.getNumber());
  }

  /** Returns the driver that applications use, with this host's requests and checks. */
  public MessageDriver driver() {
    return driver(secrets.ofSource());
  }

  /** Does the same for the tasks of a source with other options. */
  MessageDriver driver(Secrets given) {
    Backend.Library functions =
        offers(Extension.EXTENSION_ENCODINGS) ? library.takingSlices() : library.refusingSlices();
    return new MessageDriver(
        functions,
        "",
        () -> false,
        this,
        files,
        offers(Extension.EXTENSION_SECRETS) ? given : Secrets.NONE);
  }

  /** Makes a call that only a later version has. The library may refuse it or say nothing. */
  public void callUnknown(Channel channel) {
    byte[] bytes = UnknownFields.addTo(CallRequest.getDefaultInstance()).toByteArray();
    trace.run("an unknown call", () -> channel.send(bytes));
  }

  @Override
  public ByteString encode(Message request) {
    return (fromTheFuture ? UnknownFields.addTo(request) : request).toByteString();
  }

  @Override
  public <T> T enter(Step step, Enum<?> subject, Supplier<T> work) {
    String name = messageName(subject);
    return trace.call(
        switch (step) {
          case OPEN -> "open " + name;
          case CALL -> name;
          case CLOSE -> "close " + name;
        },
        work);
  }

  /** Turns a case of a oneof, such as PUSH_LIMIT, into PushLimit. */
  public static String messageName(Enum<?> choice) {
    if (choice == OpenRequest.ObjectCase.OBJECT_NOT_SET) {
      return "unknown object";
    }
    return Stream.of(choice.name().split("_", -1))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(joining());
  }
}

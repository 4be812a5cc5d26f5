package dev.nativesource.ffm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.ffm.CStructs.ArrowArray;
import dev.nativesource.ffm.CStructs.ArrowArrayStream;
import dev.nativesource.ffm.linker.Linker;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A library that is held to the letter of the contract, for the conformance checker. It refuses
 * what the usual binding forgives and another host may not. Thread-safe.
 */
public final class StrictLibrary {
  private final NativeLibrary takingSlices;
  private final NativeLibrary refusingSlices;
  private volatile @Nullable String unmarkedRelease;

  /** Loads a library for the rest of the process. */
  public StrictLibrary(Path file, Backend.Host host) {
    Linker.Symbols symbols = DynamicLoader.open(file);
    HostStruct struct = HostStruct.create(host);
    takingSlices = NativeLibrary.bind(file, symbols, struct, new Strict());
    refusingSlices = NativeLibrary.bind(file, symbols, struct, new WithoutSlices());
  }

  /** Loads a library, and returns those of the six functions that it lacks. It calls none. */
  public static List<String> missingFunctions(Path file) {
    Linker.Symbols symbols = DynamicLoader.open(file);
    return Stream.of("abi_version", "last_error", "open", "call", "stream", "close")
        .map(name -> "spark_ds_" + name)
        .filter(name -> symbols.find(name) == 0)
        .toList();
  }

  /** Returns the library for a host that has the encodings extension. */
  public Backend.Library takingSlices() {
    return takingSlices;
  }

  /** Returns the library for a host that takes only arrays at offset 0. */
  public Backend.Library refusingSlices() {
    return refusingSlices;
  }

  /** Calls {@code spark_ds_last_error} on this thread. */
  public @Nullable String lastError() {
    return Native.string(takingSlices.lastError());
  }

  /** Returns the type of a struct whose release callback has left it looking alive, if any has. */
  public Optional<String> unmarkedRelease() {
    return Optional.ofNullable(unmarkedRelease);
  }

  private static boolean isUtf8(long text) {
    try {
      UTF_8.newDecoder().decode(ByteBuffer.wrap(Native.stringBytes(text)));
      return true;
    } catch (CharacterCodingException e) {
      return false;
    }
  }

  private class Strict implements StrictChecks {
    @Override
    public Fault failure(int status, long text) {
      String message = Native.string(text);
      if (message == null || message.isBlank()) {
        return Fault.violation("it failed with status " + status + " and no error text");
      }
      return isUtf8(text)
          ? Native.failure(status, text)
          : Fault.violation("its error text is not UTF-8: " + message);
    }

    @Override
    public void reply(Thread caller) {
      if (!Thread.currentThread().equals(caller)) {
        throw Fault.violation("it replied from another thread than the caller's");
      }
    }

    @Override
    public void stream(long stream) {
      if (Native.getLong(stream + ArrowArrayStream.GET_LAST_ERROR) == 0) {
        throw Fault.violation("its stream has no get_last_error");
      }
    }

    @Override
    public void released(String type, long releaseField) {
      if (Native.getLong(releaseField) != 0) {
        unmarkedRelease = type;
      }
    }
  }

  private final class WithoutSlices extends Strict {
    @Override
    public void array(String path, long array) {
      long offset = Native.getLong(array + ArrowArray.OFFSET);
      if (offset != 0) {
        throw Fault.inColumn(path, "offset 0", "a slice at offset " + offset);
      }
    }
  }
}

package dev.nativesource.ffm.linker;

import com.sun.jna.CallbackProxy;
import com.sun.jna.CallbackReference;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The linker below Java 22. It changes none of JNA's global settings, because the application or
 * its engine may use the same JNA.
 *
 * <p>JNA's direct mapping binds a method to one named symbol, so it cannot call the pointers in
 * Arrow's structs.
 */
final class JnaLinker implements Linker {
  /** JNA's default would attach a library's thread for each call, and keep the JVM from exiting. */
  private static final CallbackThreadInitializer STAY_ATTACHED_AS_DAEMON =
      new CallbackThreadInitializer(/* daemon= */ true, /* detach= */ false);

  /** JNA unloads a library, and frees a callback, once its Java object is unreachable. */
  private final Queue<Object> kept = new ConcurrentLinkedQueue<>();

  private final Symbols system = symbols(NativeLibrary.getInstance(Platform.C_LIBRARY_NAME));

  @SuppressWarnings("ReachabilityFenceUsage") // It guards no other code.
  JnaLinker() {
    // A library outlives the class loader that loaded it, and may still call back. The JVM holds
    // its shutdown hooks to the end, so this one pins the loader, as an upcall of FFM does.
    var pin = new Thread(null, () -> Reference.reachabilityFence(this), "nativesource", 0, false);
    pin.setContextClassLoader(null);
    try {
      Runtime.getRuntime().addShutdownHook(pin);
    } catch (IllegalStateException ignored) {
      // The JVM is exiting already.
    }
  }

  @Override
  public Symbols system() {
    return system;
  }

  @Override
  public Symbols load(Path file) {
    // JNA's default is RTLD_GLOBAL. Windows has other flags, and needs none.
    Map<String, ?> options =
        Platform.isWindows() ? Map.of() : Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW_AND_LOCAL);
    return symbols(NativeLibrary.getInstance(file.toAbsolutePath().toString(), options));
  }

  private Symbols symbols(NativeLibrary library) {
    kept.add(library);
    return name -> {
      try {
        return Pointer.nativeValue(library.getGlobalVariableAddress(name));
      } catch (UnsatisfiedLinkError missing) {
        return 0;
      }
    };
  }

  @Override
  public long call(long function, long... arguments) {
    var boxed = new Object[arguments.length];
    Arrays.setAll(boxed, i -> arguments[i]);
    return Function.getFunction(new Pointer(function)).invokeLong(boxed);
  }

  @Override
  public long callback(int parameters, Callback target) {
    var proxy = new Upcall(parameters, target);
    kept.add(proxy);
    Native.setCallbackThreadInitializer(proxy, STAY_ATTACHED_AS_DAEMON);
    return Pointer.nativeValue(CallbackReference.getFunctionPointer(proxy));
  }

  /** JNA calls a proxy without reflection, so this package need not be open to it. */
  private static final class Upcall implements CallbackProxy {
    private final int parameters;
    private final Callback target;

    Upcall(int parameters, Callback target) {
      this.parameters = parameters;
      this.target = target;
    }

    @Override
    public Object callback(Object[] boxed) {
      var arguments = new long[parameters];
      Arrays.setAll(arguments, i -> (Long) boxed[i]);
      return target.call(arguments);
    }

    @Override
    public Class<?>[] getParameterTypes() {
      var types = new Class<?>[parameters];
      Arrays.fill(types, long.class);
      return types;
    }

    @Override
    public Class<?> getReturnType() {
      return long.class;
    }
  }
}

package dev.nativesource.ffm.linker;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.util.Optional;
import java.util.function.Supplier;

/** Chooses the linker, once. */
final class Linkers {
  /** Keeps a failure too, since a class whose initializer threw would not give its cause again. */
  static final Supplier<Linker> CHOSEN = choose();

  private Linkers() {}

  private static Supplier<Linker> choose() {
    try {
      Linker linker = ffm().orElseGet(() -> new JnaLinker());
      return () -> linker;
    } catch (LinkageError e) {
      return () -> {
        throw new Fault(ErrorCode.JVM_MISCONFIGURED, explain(e), e);
      };
    }
  }

  /**
   * The class is in the part of the jar for Java 22. A shaded jar that is not marked {@code
   * Multi-Release} hides it, and then JNA serves a new Java too.
   */
  static Optional<Linker> ffm() {
    if (Runtime.version().feature() < 22) {
      return Optional.empty();
    }
    try {
      Class<?> type = Class.forName(Linkers.class.getPackageName() + ".FfmLinker");
      return Optional.of((Linker) type.getDeclaredConstructor().newInstance());
    } catch (ClassNotFoundException e) {
      return Optional.empty();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("FfmLinker has no constructor", e);
    }
  }

  private static String explain(LinkageError error) {
    if (error.getCause() instanceof IllegalCallerException) {
      Module module = Linkers.class.getModule();
      return "native access is denied. Start Java with --enable-native-access="
          + (module.isNamed() ? module.getName() : "ALL-UNNAMED");
    }
    if (error.getCause() instanceof ClassNotFoundException) {
      return "net.java.dev.jna:jna is not on the class path";
    }
    return "JNA cannot start ("
        + error
        + "). It unpacks a library of its own: set -Djna.tmpdir to a directory that is writable, and not mounted noexec";
  }
}

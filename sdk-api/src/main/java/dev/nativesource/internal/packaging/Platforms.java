package dev.nativesource.internal.packaging;

import dev.nativesource.spi.LibraryHeader;
import java.util.List;
import java.util.Locale;

/** The contract's names for an operating system with a processor. */
public final class Platforms {
  public static final List<String> ALL =
      List.of(
          "linux-x86_64",
          "linux-aarch64",
          "osx-x86_64",
          "osx-aarch64",
          "windows-x86_64",
          "windows-aarch64");

  public static final String CURRENT = system() + "-" + LibraryHeader.MACHINE;

  private Platforms() {}

  private static String system() {
    String name = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    return name.startsWith("mac") ? "osx" : name.startsWith("windows") ? "windows" : name;
  }
}

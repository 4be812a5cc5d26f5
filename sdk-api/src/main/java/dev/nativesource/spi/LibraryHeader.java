package dev.nativesource.spi;

import dev.nativesource.error.ErrorCode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a file of machine code is built for, in the words of a package's platforms.
 *
 * @param architectures several for a universal binary of macOS
 * @param isSharedLibrary false for an executable or an object file
 */
public record LibraryHeader(String system, List<String> architectures, boolean isSharedLibrary) {
  /** The architecture of this JVM. */
  public static final String MACHINE = System.getProperty("os.arch").replace("amd64", "x86_64");

  static final String OTHER_ARCHITECTURE = "another architecture";

  /**
   * Returns nothing for a file that is not ELF, Mach-O or PE.
   *
   * @throws Fault if it is cut short. The system's loader maps pages past the end of a partial
   *     copy, and the process dies when it touches one.
   */
  public static Optional<LibraryHeader> read(Path file) {
    // An interrupt would close a channel.
    try (var in = new RandomAccessFile(file.toFile(), "r")) {
      return new LibraryHeaderReader(file, in).read();
    } catch (IOException e) {
      throw new Fault(ErrorCode.INVALID_LIBRARY, "cannot read " + file + ": " + e, e);
    }
  }

  /** Finds the faults that the loader reports badly or not at all, and leaves it the others. */
  public static void checkLoadable(Path file) {
    String expected = MACHINE.matches("x86_64|aarch64") ? MACHINE : OTHER_ARCHITECTURE;
    List<String> builtFor = read(file).map(LibraryHeader::architectures).orElse(List.of(expected));
    // The loader's own words for a mismatch are "No such file or directory".
    if (!builtFor.contains(expected)) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          "%s is built for %s, but this machine is %s. Use a build for %s"
              .formatted(file, String.join(" and ", builtFor), MACHINE, MACHINE));
    }
  }

  public boolean runsOn(String platform) {
    return architectures.stream().anyMatch(each -> platform.equals(system + "-" + each));
  }

  /** Returns such as "linux on x86_64". */
  public String describe() {
    return system + " on " + String.join(" and ", architectures);
  }
}

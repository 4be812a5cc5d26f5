package dev.nativesource.ffm;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds the two faults of a Linux library that the system's loader reports badly or not at all. */
final class ElfHeader {
  private static final int SIZE = 64;
  private static final int MAGIC = 0x464c457f;
  private static final int CLASS_64 = 2;

  private static final int EI_CLASS = 4;
  private static final int E_MACHINE = 18;
  private static final int E_SHOFF = 40;
  private static final int E_SHENTSIZE = 58;
  private static final int E_SHNUM = 60;

  private ElfHeader() {}

  /** Leaves a file that is not ELF to the loader. */
  static void check(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      ByteBuffer header = ByteBuffer.wrap(in.readNBytes(SIZE)).order(ByteOrder.LITTLE_ENDIAN);
      if (header.limit() == SIZE && header.getInt(0) == MAGIC) {
        checkArchitecture(file, header);
        checkSize(file, header, Files.size(file));
      }
    } catch (IOException e) {
      throw new Fault(ErrorCode.INVALID_LIBRARY, "cannot read " + file + ": " + e, e);
    }
  }

  /** The loader's own words for a mismatch are "No such file or directory". */
  private static void checkArchitecture(Path file, ByteBuffer header) {
    String machine = System.getProperty("os.arch").replace("amd64", "x86_64");
    String builtFor =
        switch (header.getShort(E_MACHINE)) {
          case 62 -> "x86_64";
          case 183 -> "aarch64";
          default -> machine.matches("x86_64|aarch64") ? "another architecture" : machine;
        };
    if (!builtFor.equals(machine)) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          "%s is built for %s, but this machine is %s. Use a build for %s"
              .formatted(file, builtFor, machine, machine));
    }
  }

  /**
   * The loader maps pages past the end of a partial copy, and the process dies when it touches one.
   * Linkers put the table of sections last.
   */
  private static void checkSize(Path file, ByteBuffer header, long size) {
    long end =
        header.getLong(E_SHOFF) + (long) header.getChar(E_SHENTSIZE) * header.getChar(E_SHNUM);
    if (header.get(EI_CLASS) == CLASS_64 && end > size) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          "%s is cut short: expected at least %s bytes but found %s. Copy it again"
              .formatted(file, end, size));
    }
  }
}

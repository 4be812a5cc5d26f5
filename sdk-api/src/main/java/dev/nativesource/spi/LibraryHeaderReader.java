package dev.nativesource.spi;

import static dev.nativesource.spi.LibraryHeader.OTHER_ARCHITECTURE;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.nativesource.error.ErrorCode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads the headers of ELF, Mach-O and PE files, and checks that a file has the bytes that they
 * promise. A comment beside an offset gives the field's name in its format.
 */
final class LibraryHeaderReader {
  private static final int ELF = 0x464c457f;
  private static final int MACH_O_32 = 0xfeedface;
  private static final int MACH_O_64 = 0xfeedfacf;
  private static final int UNIVERSAL_32 = 0xbebafeca;
  private static final int UNIVERSAL_64 = 0xbfbafeca;
  private static final int DOS = 0x5a4d;
  private static final int PE = 0x4550;

  /** A class file has a universal binary's magic number, and then a version of at least this. */
  private static final int FIRST_CLASS_VERSION = 45;

  private final Path file;
  private final RandomAccessFile in;
  private final long size;

  LibraryHeaderReader(Path file, RandomAccessFile in) throws IOException {
    this.file = file;
    this.in = in;
    size = in.length();
  }

  Optional<LibraryHeader> read() throws IOException {
    int magic = size < Integer.BYTES ? 0 : bytes(0, Integer.BYTES).getInt(0);
    return switch (magic) {
      case ELF -> Optional.of(elf());
      case MACH_O_32, MACH_O_64 -> Optional.of(machO(0));
      case UNIVERSAL_32, UNIVERSAL_64 -> universal(magic == UNIVERSAL_64);
      default -> (char) magic == DOS ? pe() : Optional.empty();
    };
  }

  private LibraryHeader elf() throws IOException {
    ByteBuffer header = bytes(0, 64);
    int abi = header.get(7); // EI_OSABI: System V or GNU
    String system = abi == 0 || abi == 3 ? "linux" : "another system";
    header.order(header.get(5) == 2 ? BIG_ENDIAN : LITTLE_ENDIAN); // EI_DATA
    boolean isShared = header.getShort(16) == 3; // e_type: ET_DYN
    if (header.get(4) != 2 || header.order() == BIG_ENDIAN) { // EI_CLASS: 64 bits
      return new LibraryHeader(system, List.of(OTHER_ARCHITECTURE), isShared);
    }
    for (long i = 0; i < header.getChar(60); i++) { // e_shnum
      ByteBuffer section = bytes(header.getLong(40) + i * header.getChar(58), 64); // e_shoff
      if (section.getInt(4) != 8) { // sh_type: SHT_NOBITS
        require(section.getLong(24), section.getLong(32)); // sh_offset, sh_size
      }
    }
    for (long i = 0; i < header.getChar(56); i++) { // e_phnum
      ByteBuffer segment = bytes(header.getLong(32) + i * header.getChar(54), 56); // e_phoff
      require(segment.getLong(8), segment.getLong(32)); // p_offset, p_filesz
    }
    return new LibraryHeader(system, architecture(header.getChar(18), 62, 183), isShared);
  }

  private LibraryHeader machO(long start) throws IOException {
    ByteBuffer header = bytes(start, 32);
    int type = header.getInt(12); // filetype
    boolean isShared = type == 6 || type == 8; // MH_DYLIB, MH_BUNDLE
    if (header.getInt(0) != MACH_O_64) {
      return new LibraryHeader("osx", List.of(OTHER_ARCHITECTURE), isShared);
    }
    long end = start + 32 + Integer.toUnsignedLong(header.getInt(20)); // sizeofcmds
    for (long position = start + 32; position < end; ) {
      ByteBuffer command = bytes(position, 8);
      if (command.getInt(0) == 0x19) { // LC_SEGMENT_64
        ByteBuffer segment = bytes(position, 56);
        require(start + segment.getLong(40), segment.getLong(48)); // fileoff, filesize
      }
      if (command.getInt(4) < 8) { // cmdsize
        throw new Fault(ErrorCode.INVALID_LIBRARY, file + " has a damaged Mach-O header");
      }
      position += command.getInt(4);
    }
    return new LibraryHeader(
        "osx", architecture(header.getInt(4), 0x01000007, 0x0100000c), isShared);
  }

  private Optional<LibraryHeader> universal(boolean wide) throws IOException {
    int count = bytes(4, 4).order(BIG_ENDIAN).getInt(0); // nfat_arch
    if (count < 1 || count >= FIRST_CLASS_VERSION) {
      return Optional.empty();
    }
    List<String> architectures = new ArrayList<>();
    boolean isShared = true;
    int entrySize = wide ? 32 : 20;
    for (long i = 0; i < count; i++) {
      ByteBuffer entry = bytes(8 + i * entrySize, entrySize).order(BIG_ENDIAN);
      LibraryHeader slice =
          machO(wide ? entry.getLong(8) : Integer.toUnsignedLong(entry.getInt(8))); // offset
      architectures.addAll(slice.architectures());
      isShared &= slice.isSharedLibrary();
    }
    return Optional.of(new LibraryHeader("osx", architectures, isShared));
  }

  private Optional<LibraryHeader> pe() throws IOException {
    long start = Integer.toUnsignedLong(bytes(0, 64).getInt(60)); // e_lfanew
    ByteBuffer header = bytes(start, 24);
    if (header.getInt(0) != PE) {
      return Optional.empty();
    }
    long sections = start + 24 + header.getChar(20); // SizeOfOptionalHeader
    for (long i = 0; i < header.getChar(6); i++) { // NumberOfSections
      ByteBuffer section = bytes(sections + i * 40, 40);
      // PointerToRawData, SizeOfRawData
      require(
          Integer.toUnsignedLong(section.getInt(20)), Integer.toUnsignedLong(section.getInt(16)));
    }
    boolean isShared = (header.getChar(22) & 0x2000) != 0; // Characteristics: IMAGE_FILE_DLL
    return Optional.of(
        new LibraryHeader("windows", architecture(header.getChar(4), 0x8664, 0xaa64), isShared));
  }

  private static List<String> architecture(int code, int x86, int arm) {
    return List.of(code == x86 ? "x86_64" : code == arm ? "aarch64" : OTHER_ARCHITECTURE);
  }

  private ByteBuffer bytes(long offset, int length) throws IOException {
    require(offset, length);
    byte[] bytes = new byte[length];
    in.seek(offset);
    in.readFully(bytes);
    return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
  }

  private void require(long offset, long length) {
    if (length != 0 && (offset < 0 || length < 0 || offset > size - length)) {
      throw new Fault(
          ErrorCode.INVALID_LIBRARY,
          "%s is cut short: expected at least %s bytes but found %s. Copy it again"
              .formatted(file, Long.toUnsignedString(offset + length), size));
    }
  }
}

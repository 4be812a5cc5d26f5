package dev.nativesource.cli.library;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import net.fornwall.jelf.ElfDynamicSection;
import net.fornwall.jelf.ElfFile;
import net.fornwall.jelf.ElfSection;
import net.fornwall.jelf.ElfSectionHeader;
import net.fornwall.jelf.ElfStringTable;
import net.fornwall.jelf.ElfSymbolTableSection;

/**
 * What a 64-bit, little-endian Linux library asks of the system's loader.
 *
 * @param needed the file names of the libraries that it needs
 * @param versions the symbol versions that it needs, such as {@code GLIBC_2.34}
 * @param searchesBeside whether the loader looks for those libraries in the library's directory
 * @param passesSearchOn whether that search also serves their own needs, as an RPATH does
 * @param isSource whether it exports the first function that a host calls
 */
record ElfLibrary(
    List<String> needed,
    List<String> versions,
    boolean searchesBeside,
    boolean passesSearchOn,
    boolean isSource) {
  static final String FIRST_FUNCTION = "spark_ds_abi_version";

  private static final String OWN_DIRECTORY = "\\$(ORIGIN|\\{ORIGIN})(/\\.?)?";
  private static final int VER_FLG_WEAK = 2;

  /** The most that jelf maps. */
  private static final long MAX_BYTES = Integer.MAX_VALUE;

  /** Returns nothing for a library that is too large, or was stripped of its table of sections. */
  static Optional<ElfLibrary> read(Path file) {
    try {
      if (file.toFile().length() > MAX_BYTES) {
        return Optional.empty();
      }
      ElfFile elf = ElfFile.from(file);
      if (elf.getDynamicSection() == null) {
        return Optional.empty();
      }
      if ((elf.getDynamicSection().getFlags1() & ElfDynamicSection.DF_1_PIE) == 0) {
        return Optional.of(read(elf));
      }
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // jelf trusts each size and offset, so damage can show as any of these.
      throw new IllegalArgumentException(file + " is a damaged ELF file: " + e, e);
    }
    throw new IllegalArgumentException(file + " is not a shared library, but an executable");
  }

  private static ElfLibrary read(ElfFile elf) {
    ElfDynamicSection dynamic = elf.getDynamicSection();
    ElfStringTable strings = elf.getDynamicStringTable();
    Optional<String> runPath = Optional.ofNullable(dynamic.getRunPath());
    Optional<String> olderPath =
        dynamic.entries.stream()
            .filter(entry -> entry.d_tag == ElfDynamicSection.DT_RPATH)
            .map(entry -> strings.get((int) entry.d_val_or_ptr))
            .findFirst();
    boolean searchesBeside =
        Arrays.stream(runPath.or(() -> olderPath).orElse("").split(":", -1))
            .anyMatch(directory -> directory.matches(OWN_DIRECTORY));
    ElfSymbolTableSection symbols = elf.getDynamicSymbolTableSection();
    return new ElfLibrary(
        dynamic.getNeededLibraries(),
        versions(elf, strings),
        searchesBeside,
        searchesBeside && runPath.isEmpty(),
        Arrays.stream(symbols.symbols)
            .anyMatch(symbol -> symbol.st_shndx != 0 && FIRST_FUNCTION.equals(symbol.getName())));
  }

  /** jelf does not decode this section: a chain of libraries, each with a chain of versions. */
  private static List<String> versions(ElfFile elf, ElfStringTable strings) {
    ElfSection section = elf.firstSectionByType(ElfSectionHeader.SHT_GNU_verneed);
    List<String> versions = new ArrayList<>();
    if (section != null) {
      ByteBuffer data = ByteBuffer.wrap(section.getData()).order(ByteOrder.LITTLE_ENDIAN);
      for (int library : chain(data, 0)) {
        for (int version : chain(data, library + data.getInt(library + 8))) { // vn_aux
          if ((data.getShort(version + 4) & VER_FLG_WEAK) == 0) { // vna_flags
            versions.add(strings.get(data.getInt(version + 8))); // vna_name
          }
        }
      }
    }
    return versions;
  }

  /** Both kinds of entry end with the distance to the next. */
  private static List<Integer> chain(ByteBuffer data, int first) {
    List<Integer> entries = new ArrayList<>(List.of(first));
    for (int entry = first; data.getInt(entry + 12) > 0; ) {
      entry += data.getInt(entry + 12);
      entries.add(entry);
    }
    return entries;
  }
}

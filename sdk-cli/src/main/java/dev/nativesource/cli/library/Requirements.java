package dev.nativesource.cli.library;

import static java.util.Objects.requireNonNull;

import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds what a platform's libraries need of the machine that loads them. */
public final class Requirements {
  /** The parts of glibc, GCC's runtimes and zlib, which a JDK needs too. */
  private static final Pattern SYSTEM =
      Pattern.compile(
          "lib(c|m|mvec|dl|rt|pthread|util|resolv|anl|gcc_s|stdc\\+\\+|z)\\.so\\.\\d+"
              + "|ld-linux-[\\w-]+\\.so\\.\\d+");

  private final String platform;
  private final Findings findings;

  /** By file name, with the source's library first. */
  private final Map<String, ElfLibrary> libraries = new LinkedHashMap<>();

  private Requirements(String platform, Findings findings) {
    this.platform = platform;
    this.findings = findings;
  }

  /**
   * Checks the source's library, which is the first file, and those that it carries.
   *
   * @throws IllegalArgumentException if a file is damaged, or the first has no source
   */
  public static void check(String platform, List<Path> files, Findings findings) {
    if (platform.startsWith("linux-")) {
      new Requirements(platform, findings).checkLinux(files);
    } else {
      findings.facts().add(platform + ": needed libraries are checked only for Linux");
    }
  }

  private void checkLinux(List<Path> files) {
    for (Path file : files) {
      Optional<ElfLibrary> library = ElfLibrary.read(file);
      if (library.isEmpty()) {
        warn("what " + file + " needs is unknown: it has no dynamic section, or is over 2 GiB");
        return;
      }
      if (libraries.isEmpty() && !library.get().isSource()) {
        throw new IllegalArgumentException(
            "%s has no source: it does not export %s. Give the source's library first"
                .formatted(file, ElfLibrary.FIRST_FUNCTION));
      }
      libraries.put(String.valueOf(file.getFileName()), library.get());
    }
    String glibc =
        newest("GLIBC_").map(it -> "glibc " + it + " or later").orElse("no version of glibc");
    String cpp = newest("GLIBCXX_").map(it -> ", and a libstdc++ with GLIBCXX_" + it).orElse("");
    findings.facts().add(platform + ": needs " + glibc + cpp);
    followNeeds();
  }

  private Optional<Version> newest(String prefix) {
    return libraries.values().stream()
        .flatMap(library -> library.versions().stream())
        // A library with packed relocations asks for this in place of a number.
        .map(version -> version.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36"))
        .filter(version -> version.matches(prefix + "\\d{1,4}(\\.\\d{1,4}){0,3}"))
        .map(version -> Version.parse(version.substring(prefix.length())))
        .max(Comparator.naturalOrder());
  }

  /** Goes breadth first, like the loader, which looks for each name just once. */
  private void followNeeds() {
    Set<String> seen = new HashSet<>();
    boolean inheritsSearch = libraries.values().iterator().next().passesSearchOn();
    // A carried library that no other names may still be opened by the source.
    for (String start : libraries.keySet()) {
      Queue<String> queue = new ArrayDeque<>(seen.add(start) ? List.of(start) : List.of());
      while (!queue.isEmpty()) {
        String name = queue.remove();
        ElfLibrary library = requireNonNull(libraries.get(name));
        for (String needed : library.needed()) {
          if (!seen.add(needed)) {
            continue;
          }
          if (libraries.containsKey(needed)) {
            queue.add(needed);
            if (!library.searchesBeside() && !inheritsSearch) {
              warn(
                  "%s will not find the carried %s. Link it with -Wl,-rpath,'$ORIGIN'"
                      .formatted(name, needed));
            }
          } else if (!SYSTEM.matcher(needed).matches()) {
            warn(
                "%s needs %s, which is neither carried nor part of the system. Add a file of that name with --library, or install it on each machine"
                    .formatted(name, needed));
          }
        }
      }
    }
  }

  private void warn(String warning) {
    findings.warnings().add(platform + ": " + warning);
  }
}

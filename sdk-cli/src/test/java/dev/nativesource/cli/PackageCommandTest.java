package dev.nativesource.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.PackageWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackageCommandTest {
  private static final Path LIBRARY = Launcher.discovery().require("rust_range").file();
  private static final String PLATFORM = PackageWriter.currentPlatform();
  private static final String FUNCTIONS =
      """
      int spark_ds_abi_version(void) { return 1; }
      int spark_ds_open(void) { %s; return 1; }
      const char* spark_ds_last_error(void) { return "%s"; }
      int spark_ds_call(void) { return 1; }
      int spark_ds_stream(void) { return 1; }
      void spark_ds_close(void) {}
      """;

  @TempDir Path directory;

  @Test
  void aPackageIsWrittenListedAndRead() throws IOException {
    Path file = directory.resolve("range.sparkpkg");
    assertThat(Run.of("package", "rust_range", "--library", LIBRARY, "--output", file).lines())
        .singleElement()
        .asString()
        .matches(PLATFORM + ": needs glibc 2\\.\\d+ or later");
    assertThat(
            Run.of("read", "rust_range", "--package", file, "-o", "end=1", "--format", "jsonl")
                .lines())
        .containsExactly("{\"id\":0}");

    Files.writeString(directory.resolve("broken.sparkpkg"), "text");
    Run list = Run.of("list", "--package", directory);
    assertThat(list.out()).contains(file.toString());
    assertThat(list.err()).contains("broken.sparkpkg is invalid");
  }

  @Test
  void aSourceIsMarkedAsAFileFormat() throws IOException {
    Path jar = directory.resolve("a.jar");
    Path library = refusing("give a path");
    assertThat(
            Run.of("package", "a", "--file-format", "b", "--library", library, "--output", jar)
                .error())
        .contains("file format b is not among the package's sources [a]");
    assertThat(
            Run.of("package", "a", "b", "--file-format", "b", "--library", library, "--output", jar)
                .status())
        .isZero();

    Discovery packaged = Discovery.standard().withPackages(List.of(jar));
    assertThat(packaged.require("a").isFileFormat()).isFalse();
    assertThat(packaged.require("b").isFileFormat()).isTrue();
  }

  @Test
  void mistakesAreNamedAndLeaveNoFile() {
    Path jar = directory.resolve("a.jar");
    assertThat(Run.of("package", "a", "--library", "linux=" + LIBRARY, "--output", jar).error())
        .contains("no platform linux. Use one of linux-x86_64");
    assertThat(Run.of("package", "a", "--library", "none.so", "--output", jar).error())
        .contains("no library file none.so");
    assertThat(
            Run.of("package", "rust_range", "--library", LIBRARY, "--output", jar + ".zip").error())
        .contains("ends in .sparkpkg or .jar");
    assertThat(Run.of("list", "--package", jar).error()).contains("no package or directory " + jar);
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void whatIsNoLibraryOfItsPlatformIsRefused() throws IOException {
    Path script = Files.writeString(directory.resolve("source.py"), "print('rows')\n");
    assertRefused("a", script, "source.py is not a shared library");
    String other = PLATFORM.equals("linux-x86_64") ? "linux-aarch64" : "linux-x86_64";
    assertRefused("rust_range", other + "=" + LIBRARY, "so it is no library for " + other);
    assertRefused("a", compile("program", "int main() {}", "-pie"), "but an executable");
    assertRefused(
        "a",
        compile("libplain.so", "int answer;", "-shared"),
        "does not export spark_ds_abi_version");
  }

  @Test
  void aDamagedTableOfSectionsIsRefused() throws IOException {
    var elf = ByteBuffer.wrap(Files.readAllBytes(refusing(""))).order(ByteOrder.LITTLE_ENDIAN);
    for (int section = (int) elf.getLong(40); section < elf.limit(); section += 64) {
      elf.putInt(section, 1 << 30); // The offset of its name
    }
    assertRefused("a", Files.write(directory.resolve("bad.so"), elf.array()), "damaged ELF file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rust_range", "cpp_range"})
  void aNameThatTheLibraryLacksIsRefused(String source) {
    Path library = Launcher.discovery().require(source).file();
    assertThat(assertRefused("ranges", library, "lacks the source ranges")).endsWith(": " + source);
  }

  @Test
  void aSourceThatNeedsOptionsIsNotMissing() {
    Path library = Launcher.discovery().require("native_parquet").file();
    assertThat(pack("Native_Parquet", library).lines()).hasSize(1);
  }

  @Test
  void anUnclearAnswerRefusesNothing() throws IOException {
    assertRefused("a", refusing("unknown source"), "lacks the source a");
    assertWarns(pack("a", refusing("no source file was given")), "the name a is not checked");
    Path crashing =
        compile("libcrash.so", FUNCTIONS.formatted("*(volatile int*) 0 = 1", ""), "-shared");
    assertWarns(pack("a", crashing), "names are not checked, since the library does not run here");
  }

  @Test
  void theNeedsOfCarriedLibrariesAreFollowed() throws IOException {
    String code =
        "#define _GNU_SOURCE\n#include <unistd.h>\nint inner() { return close_range(9, 9, 0); }";
    Path inner = compile("libinner.so", code, "-shared");
    Path outer = compile("libouter.so", "int outer;", "-shared", "-linner");
    Path library = refusing("give a path", "-louter", "-Wl,--enable-new-dtags,-rpath,$ORIGIN");

    assertWarns(pack("a", library), "libsource.so needs libouter.so, which is neither carried nor");
    assertWarns(pack("a", library, outer), "libouter.so needs libinner.so, which is neither");
    Run all = pack("a", library, outer, inner);
    assertWarns(all, "libouter.so will not find the carried libinner.so");
    assertThat(all.err()).doesNotContain("neither");
    assertThat(all.out()).contains("needs glibc 2.34 or later");

    library = refusing("give a path", "-louter", "-Wl,--disable-new-dtags,-rpath,$ORIGIN");
    assertThat(pack("a", library, outer, inner).err()).contains("give a path").hasLineCount(1);
  }

  @Test
  void aForeignLibraryIsReadButNotAsked() throws IOException {
    byte[] elf = Files.readAllBytes(refusing("unknown source", "-lm"));
    boolean isX86 = elf[18] == 62;
    elf[18] = (byte) (isX86 ? 183 : 62);
    String platform = isX86 ? "linux-aarch64" : "linux-x86_64";
    Path foreign = Files.write(directory.resolve("foreign.so"), elf);
    assertThat(pack("a", platform + "=" + foreign).lines())
        .hasSize(2)
        .endsWith(platform + ": names are not checked, since its library cannot run here");
  }

  private Run pack(String name, Object... libraries) {
    List<Object> arguments = new ArrayList<>(List.of("package", name, "--output", output()));
    for (Object library : libraries) {
      arguments.addAll(List.of("--library", library));
    }
    return Run.of(arguments.toArray());
  }

  private Path output() {
    return directory.resolve("out.sparkpkg");
  }

  private String assertRefused(String name, Object library, String message) {
    String error = pack(name, library).error();
    assertThat(error).contains(message);
    assertThat(output()).doesNotExist();
    return error;
  }

  private void assertWarns(Run run, String warning) {
    assertThat(run.err()).startsWith("nativesource: warning: ").contains(warning);
    assertThat(run.status()).isZero();
    assertThat(output()).exists();
  }

  /** Returns a library that refuses to open anything, always in the same words. */
  private Path refusing(String words, String... flags) throws IOException {
    String[] all = Stream.concat(Stream.of("-shared"), Stream.of(flags)).toArray(String[]::new);
    return compile("libsource.so", FUNCTIONS.formatted("", words), all);
  }

  private Path compile(String name, String code, String... flags) throws IOException {
    Files.writeString(directory.resolve("code.c"), code);
    List<String> command =
        new ArrayList<>(List.of("cc", "-fPIC", "-L.", "-Wl,--no-as-needed", "code.c", "-o", name));
    command.addAll(List.of(flags));
    Process compiler =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    List<String> messages = compiler.inputReader().lines().toList();
    assertThat(compiler.onExit().join().exitValue()).as("%s", messages).isZero();
    return directory.resolve(name);
  }
}

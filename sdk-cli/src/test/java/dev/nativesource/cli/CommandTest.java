package dev.nativesource.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class CommandTest {
  @TempDir static Path directory;
  private static Path file;
  private static Path library;

  @BeforeAll
  static void writeFileAndLibrary() throws Exception {
    file = ParquetFiles.write(directory.resolve("a=b.parquet"), "SELECT 1 id, ['x'] tags");
    library = directory.resolve("scripted.so");
    var command = new ArrayList<>(List.of("cc", "-shared", "-fPIC", "-pthread", "-Iinclude"));
    try (Stream<Path> sources = Files.list(Run.ROOT.resolve("testkit/test_library"))) {
      sources.map(Path::toString).filter(name -> name.endsWith(".c")).forEach(command::add);
    }
    command.addAll(List.of("-o", library.toString()));
    var compiler = new ProcessBuilder(command).directory(Run.ROOT.toFile()).start();
    assertThat(new String(compiler.getErrorStream().readAllBytes(), UTF_8)).isEmpty();
    assertThat(compiler.waitFor()).isZero();
  }

  @Test
  void schemaPrintsEachColumn() {
    assertThat(Run.of("schema", "native_parquet", "-o", "path=" + file).lines())
        .containsExactly(
            "column  type           nullable",
            "------  -------------  --------",
            "id      int            yes",
            "tags    array<string>  yes");
  }

  @Test
  void listPrintsTheLibraryOfEachSource() {
    assertThat(Run.of("list").lines())
        .anyMatch(line -> line.matches("native_arrow +/.*spark_datasource_native_arrow.*"))
        .anyMatch(line -> line.matches("native_parquet +/.*spark_datasource_native_parquet.*"));
  }

  @Test
  void aFailureIsOneLineThatNamesItsCause() {
    assertThat(Run.of("read", "parquet", file).error()).contains("Known sources", "native_parquet");
    assertThat(Run.of("read", "native_parquet", "@missing").error()).contains("@missing");
    assertThat(Run.of("read", "native_parquet", library).error()).contains("scripted.so");
    assertThat(Run.of("read", "x", "--library", "none.so").error()).contains("no library file");
    assertThat(Run.of("read", "native_parquet", file, "--limit", -1).error())
        .contains("expected a limit of 0 or more");
    assertThat(Run.of("read", "native_parquet", file, "--select", "id,").error())
        .contains("--select has an empty name");
    assertThat(Run.of("read", "native_parquet", file, "-o", "PATH=other").error())
        .contains("the option PATH is given twice");
    assertThat(Run.of("read", "native_parquet", "-o", "secret").error())
        .isEqualTo("nativesource: -o needs KEY=VALUE");
  }

  @Test
  void misuseGetsStatusTwoAndAPointerToTheHelp() {
    Run run = Run.of("read", "native_parquet", "--format", "csv");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).hasLineCount(2).contains("'csv'", "nativesource read --help");
    assertThat(Run.of().err()).contains("Missing required subcommand");
    assertThat(Run.of("read", "--help").lines()).anyMatch(line -> line.contains("--where=SQL"));
  }

  @ParameterizedTest
  @CsvSource({
    "-o password=hunter2 read native_parquet, nativesource has no option -o",
    "read native_parquet x --to-option password=hunter2, read has no option --to-option",
    "read native_parquet x --to-option=password=hunter2, read has no option --to-option",
    "list -opassword=hunter2, list has no option -o",
    "read native_parquet x -o user=me password=hunter2, needs its own -o",
    "read native_parquet x -o password= hunter2, needs its own -o",
    "read native_parquet --where --option=password=hunter2, Expected parameter for option '--where'",
    "read native_parquet --limit password=hunter2, Invalid value for --limit",
    "read native_parquet --where a --where hunter2, --where is given twice",
    "password=hunter2, 'Expected one of the commands read, copy'"
  })
  void aMisplacedArgumentIsNotEchoed(String line, String message) {
    Run run = Run.of((Object[]) line.split(" ", -1));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains(message).doesNotContain("hunter2");
  }

  @Test
  void aRefusedOptionNamesWhatTheUserWasDoing() {
    String path = "path=" + directory.resolve("refused");
    Run run =
        Run.of(
            "copy",
            "native_parquet",
            file,
            "--to",
            "native_parquet",
            "--to-option",
            path,
            "--to-option",
            "compression=rar");
    assertThat(run.error()).contains("native_parquet could not open a writer", "'compression'");
  }

  @Test
  void aStackTraceKeepsAFileNameOnItsLine() {
    assertThat(Run.of("read", "native_parquet", "one\ntwo", "-v").err())
        .contains("Exception: native_parquet could not", "one\\ntwo")
        .doesNotContain("\ntwo");
  }

  @Test
  void verboseAddsTheStackTrace() {
    assertThat(Run.of("read", "nothing", "-v").err()).contains("at dev.nativesource.");
  }

  @Test
  void aLibrarysWarningsReachStandardError() {
    String script = "on.open_source=log 2 " + bytes("low\033disk") + " log 3 " + bytes("opened");
    Run run = Run.of("schema", "test", "--library", library, "-o", "shape=mixed16", "-o", script);
    assertThat(run.status()).isZero();
    assertThat(run.err()).isEqualTo("nativesource: warning: low\\u001bdisk\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"table", "jsonl", "arrow"})
  void aClosedPipeEndsAnEndlessReadQuietly(String format) throws Exception {
    Process process = endlessRead("--format", format).start();
    try {
      try (BufferedReader out = process.inputReader()) {
        assertThat(out.read()).isNotNegative();
      }
      assertThat(process.waitFor()).isZero();
      assertThat(process.getErrorStream()).isEmpty();
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDiskIsAFailure() throws Exception {
    Process process = endlessRead("--limit", "1").redirectOutput(new File("/dev/full")).start();
    assertThat(process.getErrorStream())
        .hasContent("nativesource: could not write the output: No space left on device");
    assertThat(process.waitFor()).isEqualTo(1);
  }

  private static ProcessBuilder endlessRead(String... arguments) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(List.of("read", "test", "--library", library.toString()));
    command.addAll(List.of("-o", "shape=mixed16", "-o", "batches=1000000000"));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  private static String bytes(String text) {
    return "x" + HexFormat.of().formatHex(text.getBytes(UTF_8));
  }
}

package dev.nativesource.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Has the system's compiler check the header. */
class HeaderTest {
  @ParameterizedTest
  @CsvSource({"c, c11", "c++, c++11"})
  void offsetsTypesAndMacrosAreThePinnedOnes(String language, String standard) throws Exception {
    try (InputStream pin = HeaderTest.class.getResourceAsStream("header_pin.c")) {
      assertCompiles(language, standard, new String(pin.readAllBytes(), UTF_8));
    }
  }

  @Test
  void compilesAloneAsC99() throws Exception {
    assertCompiles("c", "c99", "#include \"spark_datasource.h\"\n");
    assertCompiles("c", "c99", "#include \"nativesource_files.h\"\n");
  }

  @Test
  void leavesTheArrowStructsToAnEarlierHeader() throws Exception {
    assertCompiles(
        "c",
        "c99",
        """
        #define ARROW_C_DATA_INTERFACE
        #define ARROW_FLAG_NULLABLE (1 << 1)
        struct ArrowSchema { int theirs; };
        struct ArrowArray { int theirs; };
        #define ARROW_C_STREAM_INTERFACE
        struct ArrowArrayStream { int theirs; };
        #include "spark_datasource.h"
        #include "spark_datasource.h"
        """);
  }

  private static void assertCompiles(String language, String standard, String source)
      throws IOException, InterruptedException {
    Path include = Path.of(System.getProperty("repository.root"), "include");
    Process compiler =
        new ProcessBuilder(
                "cc",
                "-fsyntax-only",
                "-Wall",
                "-Wextra",
                "-pedantic",
                "-Werror",
                "-std=" + standard,
                "-I" + include,
                "-x",
                language,
                "-")
            .redirectErrorStream(true)
            .start();
    try (OutputStream input = compiler.getOutputStream()) {
      input.write(source.getBytes(UTF_8));
    }
    assertThat(new String(compiler.getInputStream().readAllBytes(), UTF_8)).isEmpty();
    assertThat(compiler.waitFor()).isZero();
  }
}

package dev.nativesource.boundary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.testlibrary.TestLibrary;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files a package takes for a platform. JNA's jar has real libraries of many systems. */
@Tag(TestLibrary.IN_PROCESS)
class PackagePlatformTest {
  private static final String OSX_X86 = "darwin-x86-64/libjnidispatch.jnilib";
  private static final String OSX_ARM = "darwin-aarch64/libjnidispatch.jnilib";
  private static final String LINUX = "linux-x86-64/libjnidispatch.so";
  private static final String WINDOWS = "win32-x86-64/jnidispatch.dll";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    LINUX + ", linux-x86_64",
    "linux-aarch64/libjnidispatch.so, linux-aarch64",
    OSX_X86 + ", osx-x86_64",
    OSX_ARM + ", osx-aarch64",
    WINDOWS + ", windows-x86_64",
    "win32-aarch64/jnidispatch.dll, windows-aarch64",
    "win32-x86/jnidispatch.dll, ''",
    "linux-x86/libjnidispatch.so, ''",
    "linux-s390x/libjnidispatch.so, ''",
    "linux-riscv64/libjnidispatch.so, ''",
    "freebsd-x86-64/libjnidispatch.so, ''",
    "Native.class, ''"
  })
  void aLibraryFitsOnlyItsPlatform(String resource, String platform) throws IOException {
    assertThat(String.join(" ", platformsOf(bytes(resource)))).isEqualTo(platform);
  }

  @Test
  void aUniversalLibraryFitsEachOfItsArchitectures() throws IOException {
    List<byte[]> slices = List.of(bytes(OSX_X86), bytes(OSX_ARM));
    var file = ByteBuffer.allocate(3 << 20).putInt(0xcafebabe).putInt(slices.size());
    for (int i = 0; i < slices.size(); i++) {
      int offset = (i + 1) << 20;
      file.putLong(0).putInt(offset).putInt(slices.get(i).length).putInt(0);
      file.put(offset, slices.get(i));
    }
    assertThat(platformsOf(file.array())).containsExactly("osx-x86_64", "osx-aarch64");
  }

  @ParameterizedTest
  @ValueSource(strings = {LINUX, OSX_ARM, WINDOWS})
  void aPartialCopyIsRefused(String resource) throws IOException {
    byte[] whole = bytes(resource);
    for (int length : new int[] {4, 70, 1000, whole.length / 2, whole.length - 1}) {
      Path file = Files.write(directory.resolve("partial"), Arrays.copyOf(whole, length));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> new PackageWriter(List.of("a")).add("linux-x86_64", file))
          .withMessageContaining("cut short");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {LINUX, OSX_ARM, WINDOWS})
  void aDamagedHeaderFailsInNoOtherWay(String resource) throws IOException {
    var random = new Random(13);
    byte[] whole = bytes(resource);
    for (int round = 0; round < 100; round++) {
      byte[] damaged = whole.clone();
      for (int i = 0; i < 8; i++) {
        damaged[random.nextInt(400)] = (byte) random.nextInt();
      }
      assertThat(platformsOf(damaged)).hasSizeLessThan(2);
    }
  }

  private List<String> platformsOf(byte[] library) throws IOException {
    Path file = Files.write(directory.resolve("library"), library);
    return Stream.of("linux", "osx", "windows")
        .flatMap(system -> Stream.of(system + "-x86_64", system + "-aarch64"))
        .filter(platform -> isAccepted(platform, file))
        .toList();
  }

  private static boolean isAccepted(String platform, Path file) {
    try {
      new PackageWriter(List.of("a")).add(platform, file);
      return true;
    } catch (IllegalArgumentException refused) {
      assertThat(refused).hasMessageStartingWith(file.toString());
      return false;
    }
  }

  private static byte[] bytes(String resource) throws IOException {
    try (InputStream in = ClassLoader.getSystemResourceAsStream("com/sun/jna/" + resource)) {
      return in.readAllBytes();
    }
  }
}

package dev.nativesource.compatibility;

import dev.nativesource.testlibrary.Release;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each test once for every release, on a fresh copy of what {@link StateRecorder} stored. */
@ParameterizedClass
@MethodSource("dev.nativesource.testlibrary.Release#versions")
@Timeout(180)
abstract class ReleaseTest {
  @Parameter String version;
  Release release;

  @BeforeEach
  final void restore() throws IOException {
    release = Release.restore(version);
  }

  @AfterEach
  final void remove() throws IOException {
    release.close();
  }
}

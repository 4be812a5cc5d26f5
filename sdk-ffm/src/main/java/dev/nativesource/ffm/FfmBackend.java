package dev.nativesource.ffm;

import dev.nativesource.ffm.linker.Linker;
import dev.nativesource.spi.Backend;
import java.nio.file.Path;

/** The in-process backend. The API finds it as a service; nothing else needs to name it. */
public final class FfmBackend implements Backend {
  @Override
  public Library load(Path file, Host host) {
    return NativeLibrary.bind(
        file, DynamicLoader.open(file), HostStruct.create(host), StrictChecks.LENIENT);
  }

  @Override
  public void flushEachLine() {
    Linker.Symbols libc = Linker.get().system();
    // The second name is that of macOS and the BSDs.
    long stdout = libc.find("stdout") != 0 ? libc.find("stdout") : libc.find("__stdoutp");
    long setLineBuffered = libc.find("setlinebuf");
    if (stdout != 0 && setLineBuffered != 0) {
      Native.call(setLineBuffered, Native.getLong(stdout));
    }
  }
}

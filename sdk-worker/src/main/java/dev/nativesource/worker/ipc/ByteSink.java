package dev.nativesource.worker.ipc;

import java.io.IOException;

/** Takes the bytes of an IPC stream. */
public interface ByteSink {
  void write(byte[] bytes) throws IOException;

  /** Copies from native memory. */
  void write(long address, long bytes) throws IOException;
}

package dev.nativesource.worker.ipc;

import java.io.IOException;

/** Gives the bytes of an IPC stream: as many as are asked for, or an exception. */
public interface ByteSource {
  byte[] read(int bytes) throws IOException;

  /** Copies to native memory. */
  void read(long address, long bytes) throws IOException;
}

package dev.nativesource.ffm;

/** Shows tests the exported memory, which belongs to no allocator. */
public final class ExportedMemory {
  private ExportedMemory() {}

  /** Returns how many batches and schemas libraries still hold. */
  public static long blocks() {
    return ExportBlock.LIVE.get();
  }
}

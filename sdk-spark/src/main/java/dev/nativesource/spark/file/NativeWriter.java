package dev.nativesource.spark.file;

/** A file format whose files a library may encode. */
public interface NativeWriter {
  /** Returns whether it does, so that the steps before the files may be native too. */
  boolean writesNatively();
}

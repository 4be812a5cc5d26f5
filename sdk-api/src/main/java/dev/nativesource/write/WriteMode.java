package dev.nativesource.write;

/** What a commit does with the data that is already there. */
public enum WriteMode {
  APPEND,
  /** Replaces it, in the commit and never earlier. */
  TRUNCATE
}

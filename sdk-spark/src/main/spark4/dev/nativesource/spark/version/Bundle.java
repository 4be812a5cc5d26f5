package dev.nativesource.spark.version;

/** The Sparks that this bundle is built for. */
public final class Bundle {
  /** Matches the start of their versions. */
  public static final String SPARK = "4\\.\\d+";

  public static final String SCALA = "2.13";

  private Bundle() {}
}

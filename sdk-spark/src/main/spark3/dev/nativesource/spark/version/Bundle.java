package dev.nativesource.spark.version;

/** The Sparks that this bundle is built for. */
public final class Bundle {
  /** Matches the start of their versions. */
  public static final String SPARK = "3\\.5";

  public static final String SCALA = "2.12";

  private Bundle() {}
}

package dev.nativesource.benchmarks;

import dev.nativesource.discovery.Discovery;
import java.nio.file.Path;
import java.util.List;

/** The files that benchmarks/run has built. */
public final class Workspace {
  public static final Path ROOT = Path.of(System.getProperty("repository.root"));
  public static final Path RUST = ROOT.resolve("build/cargo/release");
  public static final Path BUILT = ROOT.resolve("build/benchmarks");
  public static final Path TEST_LIBRARY =
      BUILT.resolve(System.mapLibraryName("spark_datasource_test_library"));
  public static final Path LINEITEM = BUILT.resolve("tpch/lineitem.parquet");
  public static final Path SHAPES = BUILT.resolve("shapes");
  public static final Discovery SAMPLES =
      Discovery.standard().withDirectories(List.of(RUST, ROOT.resolve("build/cpp/lib"), BUILT));

  private Workspace() {}
}

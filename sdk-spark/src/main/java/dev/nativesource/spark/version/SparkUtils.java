package dev.nativesource.spark.version;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.SchemaUtils;
import org.apache.spark.util.ThreadUtils;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** Helpers of Spark that have no public counterpart. */
public final class SparkUtils {
  private static final int THREADS = 16;

  private SparkUtils() {}

  /** Returns a directory that Spark removes, also after an executor is killed. */
  public static java.nio.file.Path localDirectory() {
    return java.nio.file.Path.of(
        (String) Members.call(Utils.class, "getLocalDir", SparkEnv.get().conf()));
  }

  public static ClassLoader contextLoader() {
    return Utils.getContextOrSparkClassLoader();
  }

  /** A bare number is seconds, as for Spark's own timeouts. */
  public static Duration duration(String time) {
    return Duration.ofMillis(Utils.timeStringAsMs(time.matches("\\d+") ? time + "s" : time));
  }

  /** Returns a row that reads its values from this array, as it is at the time. */
  public static InternalRow row(@Nullable Object[] values) {
    return new GenericInternalRow(values);
  }

  public static boolean isGlob(Path path) {
    return SparkHadoopUtil.get().isGlobPath(path);
  }

  /** Makes calls that wait for a file system, several at a time. */
  public static <A, B> List<B> inParallel(String threadName, List<A> inputs, Function<A, B> call) {
    return Scala.asJava(ThreadUtils.parmap(Scala.seq(inputs), threadName, THREADS, call::apply));
  }

  /** Fails as Spark does if two columns, or two fields of a struct, have the very same name. */
  public static void refuseDuplicates(StructType columns) {
    SchemaUtils.checkSchemaColumnNameDuplication(columns, /* caseSensitiveAnalysis= */ true);
  }
}

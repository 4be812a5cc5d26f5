package dev.nativesource.spark;

import dev.nativesource.spark.error.NativeSparkException;
import dev.nativesource.spark.file.FileRules;
import dev.nativesource.spark.join.JoinKeyRule;
import dev.nativesource.spark.replace.ReplaceRules;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** Spark runs this when a session starts. A Spark that is not supported gets no rule. */
public final class NativeExtensions implements SparkSessionExtensionsProvider {
  /** Spark finds this class as a service, and again if spark.sql.extensions names it. */
  private static final Set<SparkSessionExtensions> SERVED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // On any Spark, so that a query with a native name is told which versions work.
    NameRegistration.install();
    if (SparkVersion.isSupported() && SERVED.add(extensions)) {
      FileRules.inject(extensions);
      ReplaceRules.inject(extensions);
      // It must see the formats that those two have given the scans.
      JoinKeyRule.inject(extensions, Settings::joinKeys);
      TableRules.inject(extensions);
      UnreadableColumns.inject(extensions);
    }
    return BoxedUnit.UNIT;
  }

  /** Refuses what only the rules make safe, in a session that started without them. */
  public static void require(SparkSession session, String source, String action) {
    if (!FileRules.areIn(session)) {
      throw NativeSparkException.raise(
          ("%s cannot %s safely, because this session started without the rules of the"
                  + " NativeSource jar. Give it to --jars, or put it in Spark's jars directory."
                  + " PySpark 3.5 also needs spark.sql.extensions=%s")
              .formatted(source, action, NativeExtensions.class.getName()));
    }
  }
}

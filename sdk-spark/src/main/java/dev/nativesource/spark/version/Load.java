package dev.nativesource.spark.version;

import java.util.List;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * A call of {@code load} whose paths Spark has not listed yet.
 *
 * @param paths those that were not given as an option
 */
public record Load(
    String format,
    Option<StructType> schema,
    CaseInsensitiveMap<String> options,
    boolean isStreaming,
    List<String> paths) {}

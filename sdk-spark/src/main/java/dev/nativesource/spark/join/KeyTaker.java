package dev.nativesource.spark.join;

import java.util.List;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;

/** A file format whose library may have a use for the keys of joins. */
public interface KeyTaker {
  boolean takesKeys(HadoopFsRelation files);

  /** Is called on the instance of one scan, before that scan asks for its reader. */
  void take(List<BroadcastKeys> keys);
}

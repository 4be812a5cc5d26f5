package dev.nativesource.spark;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.IOUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.BaseScriptTransformationWriterThread;

/**
 * The threads that feed the scripts of TRANSFORM. A task asks for the first batch itself before it
 * starts one, so a reader cannot tell from its callers that such a thread is inside that batch.
 */
final class ScriptFeeders {
  private ScriptFeeders() {}

  /**
   * Returns the feeders of a task that has ended, and closes the output of their scripts. Nobody
   * reads it any more, so a feeder would otherwise wait forever at a full pipe.
   */
  static List<Thread> cutOff(TaskContext task) {
    // The count is an estimate, and other tasks may be starting threads.
    var threads = new Thread[2 * Thread.activeCount() + 16];
    Thread.enumerate(threads);
    List<Thread> feeders = new ArrayList<>();
    for (Thread thread : threads) {
      if (thread instanceof BaseScriptTransformationWriterThread feeder
          && task.equals(feeder.taskContext())) {
        IOUtils.closeStream(feeder.proc().getInputStream());
        feeders.add(feeder);
      }
    }
    return feeders;
  }
}

package dev.nativesource.spark.replace;

import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/**
 * A Hadoop configuration that is quick to broadcast, for a reader of Spark's that most scans never
 * use. Hadoop also writes which file each setting came from, and compresses each such name on its
 * own. That takes longer than a library needs for a small query.
 */
final class QuickConfiguration extends Configuration {
  QuickConfiguration(Configuration hadoop) {
    super(hadoop);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    Properties settings = getProps();
    WritableUtils.writeVInt(out, settings.size());
    for (Map.Entry<Object, Object> setting : settings.entrySet()) {
      Text.writeString(out, (String) setting.getKey());
      Text.writeString(out, (String) setting.getValue());
      WritableUtils.writeCompressedStringArray(out, null);
    }
  }
}

import dev.nativesource.flink.files.FlinkFileIO;
import dev.nativesource.io.InputFile;
import dev.nativesource.io.OutputFile;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.DefaultPluginManager;
import org.apache.flink.core.plugin.DirectoryBasedPluginFinder;

/** Writes a file, gives up on replacing it, and reads it. Java 17 runs it from this source. */
class HadoopPluginProgram {
  public static void main(String[] arguments) throws Exception {
    var settings =
        Configuration.fromMap(
            Map.of(
                "s3.endpoint", arguments[1],
                "s3.endpoint.region", arguments[2],
                "s3.access-key", arguments[3],
                "s3.secret-key", arguments[4],
                "s3.aws.credentials.provider",
                    "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                "s3.path.style.access", "true",
                "s3.multipart.size", "5M"));
    var plugin =
        new DirectoryBasedPluginFinder(Path.of(arguments[0]))
            .findPlugins().stream().filter(found -> found.getPluginId().endsWith("hadoop"));
    FileSystem.initialize(
        settings,
        new DefaultPluginManager(
            plugin.toList(), CoreOptions.getPluginParentFirstLoaderPatterns(settings)));

    var files = new FlinkFileIO();
    String directory = arguments[5];
    System.out.println("atomic: " + files.hasAtomicCreate(directory));
    OutputFile kept = files.create(directory + "/a");
    kept.write(ByteBuffer.wrap("abcdef".getBytes("UTF-8")));
    kept.finish();
    OutputFile discarded = files.create(directory + "/a");
    discarded.write(ByteBuffer.allocate(6 << 20));
    discarded.abort();

    var first = new ByteArrayOutputStream();
    var second = new ByteArrayOutputStream();
    try (InputFile file = files.open(files.list(directory, true).get(0))) {
      file.read(
          List.of(
              new InputFile.Range(1, 2, Channels.newChannel(first)),
              new InputFile.Range(4, 2, Channels.newChannel(second))));
    }
    System.out.println("read: " + first + " " + second);
    System.exit(0);
  }
}

package dev.nativesource.spark.file;

import dev.nativesource.NativeSource;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.InferredTypes;
import dev.nativesource.spark.SourceCall;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;

/** Asks a library for the columns of the files that Spark has listed. */
final class SchemaInference {
  private final SourceCall call;
  private final Configuration hadoop;
  private final boolean ignoreMissingFiles;

  SchemaInference(SourceCall call, Map<String, String> options, Configuration hadoop) {
    this.call = call;
    this.hadoop = hadoop;
    ignoreMissingFiles = new FileSourceOptions(options).ignoreMissingFiles();
  }

  Optional<StructType> infer(List<FileStatus> listed) {
    // The listing also has what no scan reads: empty files, and Parquet's summaries.
    List<Path> files =
        listed.stream()
            .filter(file -> file.getLen() > 0)
            .map(FileStatus::getPath)
            .filter(file -> !file.getName().matches("_(common_)?metadata.*"))
            .sorted(Comparator.comparing(Path::toString))
            .toList();
    return call.apply(
        source ->
            files.stream().allMatch(LocalFile::isLocal)
                ? inPlace(source, files)
                : fromCopies(source, files));
  }

  private Optional<StructType> inPlace(NativeSource source, List<Path> files) {
    return ask(
        source,
        files.stream()
            .map(LocalFile::pathOf)
            .filter(file -> !ignoreMissingFiles || Files.exists(file))
            .toList());
  }

  /**
   * Fetches one file at a time, and stops at the first schema unless the user wants them merged.
   */
  private Optional<StructType> fromCopies(NativeSource source, List<Path> files) {
    boolean merge = Boolean.parseBoolean(call.option("mergeSchema"));
    boolean caseSensitive = SQLConf.get().caseSensitiveAnalysis();
    return files.stream()
        .flatMap(file -> fromCopy(source, file).stream())
        .limit(merge ? Long.MAX_VALUE : 1)
        .reduce((left, right) -> left.merge(right, caseSensitive));
  }

  private Optional<StructType> fromCopy(NativeSource source, Path file) {
    try (LocalFile copy = LocalFile.toRead(file, () -> hadoop)) {
      return ask(source, List.of(copy.path()));
    } catch (IOException e) {
      if (ignoreMissingFiles && e instanceof FileNotFoundException) {
        return Optional.empty();
      }
      throw Errors.rethrow(e);
    }
  }

  private static Optional<StructType> ask(NativeSource source, List<java.nio.file.Path> files) {
    return source.fileFormat().inferSchema(files).map(InferredTypes::of);
  }
}

package dev.nativesource.spark.file;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.spark.Conditions;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.InferredTypes;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import dev.nativesource.spark.version.DataSources;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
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
    List<FileStatus> files =
        listed.stream()
            .filter(file -> file.getLen() > 0)
            .filter(file -> !file.getPath().getName().matches("_(common_)?metadata.*"))
            .sorted(Comparator.comparing(file -> file.getPath().toString()))
            .toList();
    List<Path> paths = files.stream().map(FileStatus::getPath).toList();
    var store = new HadoopFileIO(hadoop);
    files.forEach(store::expectEtag);
    return Conditions.inferring(
        call,
        () ->
            call.apply(
                store,
                source ->
                    source.capabilities().contains(Capability.HOST_FILES)
                            || paths.stream().allMatch(LocalFile::isLocal)
                        ? inPlace(source, paths)
                        : fromCopies(source, paths)));
  }

  private Optional<StructType> inPlace(NativeSource source, List<Path> files) {
    List<String> locations =
        files.stream()
            .map(file -> (LocalFile.isLocal(file) ? LocalFile.pathOf(file) : file).toString())
            .collect(Collectors.toCollection(ArrayList::new));
    locations.removeIf(
        file -> ignoreMissingFiles && file.startsWith("/") && !new File(file).exists());
    while (true) {
      try {
        return source.fileFormat().inferSchemaAt(locations).map(InferredTypes::of);
      } catch (NativeSourceException e) {
        // The library may need only one file, so the store is not asked for each.
        if (!(ignoreMissingFiles
            && e.getCause() instanceof NoSuchFileException missing
            && locations.remove(missing.getFile()))) {
          throw e;
        }
      }
    }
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
        .reduce((left, right) -> DataSources.merge(left, right, caseSensitive));
  }

  private Optional<StructType> fromCopy(NativeSource source, Path file) {
    try (LocalFile copy = LocalFile.toRead(file, () -> hadoop)) {
      return source.fileFormat().inferSchema(List.of(copy.path())).map(InferredTypes::of);
    } catch (IOException e) {
      if (ignoreMissingFiles && e instanceof FileNotFoundException) {
        return Optional.empty();
      }
      throw Errors.rethrow(e);
    }
  }
}

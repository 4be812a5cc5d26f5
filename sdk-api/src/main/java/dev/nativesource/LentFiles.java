package dev.nativesource;

import static java.util.Objects.requireNonNull;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.io.FileIO;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Opens a source on a caller's path or buffer. */
final class LentFiles {
  private LentFiles() {}

  static NativeSource open(String name, Path absolute, Map<String, String> options) {
    if (absolute.getFileSystem().equals(FileSystems.getDefault())) {
      return NativeSource.open(name, withPath(absolute.toString(), options));
    }
    var location = new StringBuilder(FileIO.PATH_ROOT);
    absolute.normalize().forEach(part -> location.append('/').append(part));
    return open(name, FileIO.of(requireNonNull(absolute.getRoot())), location.toString(), options);
  }

  static NativeSource open(String name, ByteBuffer file, Map<String, String> options) {
    return open(name, FileIO.of(Map.of("buffer", file)), FileIO.MEMORY_ROOT + "/buffer", options);
  }

  private static NativeSource open(
      String name, FileIO files, String location, Map<String, String> options) {
    NativeSource source =
        NativeSource.open(
            name, withPath(location, options), Discovery.standard().withFileIO(files));
    if (!source.capabilities().contains(Capability.HOST_FILES)) {
      source.close();
      throw NativeSourceException.of(
          ErrorCode.UNSUPPORTED_OPERATION, name, "be opened", "it reaches only local files", null);
    }
    return source;
  }

  private static Map<String, String> withPath(String path, Map<String, String> options) {
    if (options.keySet().stream().anyMatch("path"::equalsIgnoreCase)) {
      throw new IllegalArgumentException("the path is given twice: leave it out of the options");
    }
    var all = new HashMap<>(options);
    all.put("path", path);
    return all;
  }
}

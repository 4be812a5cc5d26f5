package dev.nativesource.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** Reads a caller's buffers as files. */
final class MemoryFileIO implements FileIO {
  private record File(FileStatus status, ByteBuffer bytes) {}

  private final NavigableMap<String, File> files = new TreeMap<>();

  MemoryFileIO(String root, Map<String, ByteBuffer> buffers) {
    buffers.forEach(
        (name, buffer) -> {
          if (("/" + name + "/").contains("//")) {
            throw new IllegalArgumentException(
                "expected a name such as a/b but found '" + name + "'");
          }
          var crc = new CRC32C();
          crc.update(buffer.slice());
          String location = root + "/" + name;
          var status = FileStatus.ofFile(location, buffer.remaining(), "" + crc.getValue());
          files.put(location, new File(status, buffer.slice()));
        });
  }

  @Override
  public Optional<FileStatus> status(String location) {
    File file = files.get(location);
    return file != null
        ? Optional.of(file.status())
        : below(location).findAny().map(any -> FileStatus.ofDirectory(location));
  }

  @Override
  public List<FileStatus> list(String directory, boolean recursive) {
    int nameStart = FileStatus.asParent(directory).length();
    return below(directory)
        .map(
            file -> {
              int slash = recursive ? -1 : file.location().indexOf('/', nameStart);
              return slash < 0 ? file : FileStatus.ofDirectory(file.location().substring(0, slash));
            })
        .distinct()
        .toList();
  }

  private Stream<FileStatus> below(String directory) {
    String start = FileStatus.asParent(directory);
    return files.tailMap(start).values().stream()
        .map(File::status)
        .takeWhile(file -> file.location().startsWith(start));
  }

  @Override
  public InputFile open(FileStatus wanted) throws IOException {
    CheckedInput.check(this, wanted);
    return input(requireNonNull(files.get(wanted.location())).bytes());
  }

  static InputFile input(ByteBuffer bytes) {
    return new InputFile() {
      @Override
      public void read(List<Range> ranges) throws IOException {
        for (Range range : ranges) {
          range.target().write(bytes.slice(Math.toIntExact(range.offset()), range.length()));
        }
      }

      @Override
      public void close() {}
    };
  }
}

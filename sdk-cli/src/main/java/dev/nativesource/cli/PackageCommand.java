package dev.nativesource.cli;

import dev.nativesource.discovery.PackageWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "package", description = "Put a library into a .sparkpkg or a jar.")
final class PackageCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "NAME", description = "The library's sources.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--library",
      required = true,
      paramLabel = "[PLATFORM=]FILE",
      description =
          "The library for a platform such as linux-x86_64, by default this machine's. Later files"
              + " for a platform are shared libraries that the first needs.")
  private List<String> libraries = new ArrayList<>();

  @Option(
      names = "--file-format",
      paramLabel = "NAME",
      description = "One of the sources, which Spark is to use as a file format. May be repeated.")
  private List<String> fileFormats = new ArrayList<>();

  @Option(
      names = "--output",
      required = true,
      paramLabel = "FILE",
      description = "The package. Its name ends in .sparkpkg or .jar.")
  private Path output = Path.of("");

  @Override
  public Integer call() throws IOException {
    var writer = new PackageWriter(names);
    fileFormats.forEach(writer::addFileFormat);
    for (String library : libraries) {
      String[] parts = library.split("=", 2);
      // A directory may have "=" in its name, but a platform has no slash.
      if (parts.length == 2 && !parts[0].contains("/")) {
        writer.add(parts[0], Path.of(parts[1]));
      } else {
        writer.add(PackageWriter.currentPlatform(), Path.of(library));
      }
    }
    writer.write(output);
    return ExitCode.OK;
  }
}

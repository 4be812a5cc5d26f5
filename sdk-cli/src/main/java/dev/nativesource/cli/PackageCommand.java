package dev.nativesource.cli;

import dev.nativesource.cli.library.Findings;
import dev.nativesource.cli.library.Requirements;
import dev.nativesource.cli.library.SourceNames;
import dev.nativesource.cli.terminal.Text;
import dev.nativesource.discovery.PackageWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "package", description = "Put a library into a .sparkpkg or a jar.")
final class PackageCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(PackageCommand.class);

  private final PrintWriter out;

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

  PackageCommand(PrintWriter out) {
    this.out = out;
  }

  @Override
  public Integer call() throws IOException {
    var writer = new PackageWriter(names);
    fileFormats.forEach(writer::addFileFormat);
    Map<String, List<Path>> files = filesByPlatform();
    files.forEach((platform, each) -> each.forEach(file -> writer.add(platform, file)));

    var findings = new Findings();
    files.forEach((platform, each) -> Requirements.check(platform, each, findings));
    SourceNames.check(names, files, findings);
    writer.write(output);

    findings.facts().forEach(fact -> out.println(Text.printable(fact)));
    findings.warnings().forEach(warning -> LOG.warn("{}", warning));
    return ExitCode.OK;
  }

  private Map<String, List<Path>> filesByPlatform() {
    Map<String, List<Path>> files = new TreeMap<>();
    for (String library : libraries) {
      String[] parts = library.split("=", 2);
      // A directory may have "=" in its name, but a platform has no slash.
      boolean hasPlatform = parts.length == 2 && !parts[0].contains("/");
      files
          .computeIfAbsent(
              hasPlatform ? parts[0] : PackageWriter.currentPlatform(), unused -> new ArrayList<>())
          .add(Path.of(hasPlatform ? parts[1] : library));
    }
    return files;
  }
}

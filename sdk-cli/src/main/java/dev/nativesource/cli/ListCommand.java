package dev.nativesource.cli;

import dev.nativesource.cli.terminal.Grid;
import dev.nativesource.discovery.Discovery;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "list", description = "Print the sources that can be opened by name.")
final class ListCommand implements Callable<Integer> {
  private final OutputStream out;

  @Mixin private PackageArguments packages = new PackageArguments();

  ListCommand(OutputStream out) {
    this.out = out;
  }

  @Override
  public Integer call() throws IOException {
    Map<String, String> libraries = new TreeMap<>();
    Discovery discovery = packages.discovery();
    discovery
        .brokenPackages()
        .forEach(problem -> LoggerFactory.getLogger(ListCommand.class).warn("{}", problem));
    discovery
        .list()
        .forEach(
            each -> libraries.merge(each.name(), each.file().toString(), (a, b) -> a + ", " + b));
    Launcher.sampleNames().forEach(name -> libraries.putIfAbsent(name, "(built on first use)"));
    var grid = Grid.leftAligned(out, "source", "library");
    for (var library : libraries.entrySet()) {
      grid.add(List.of(library.getKey(), library.getValue()));
    }
    grid.flush();
    return ExitCode.OK;
  }
}

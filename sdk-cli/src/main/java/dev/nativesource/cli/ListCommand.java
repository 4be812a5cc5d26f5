package dev.nativesource.cli;

import dev.nativesource.cli.terminal.Grid;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

@Command(name = "list", description = "Print the sources that can be opened by name.")
final class ListCommand implements Callable<Integer> {
  private final OutputStream out;

  ListCommand(OutputStream out) {
    this.out = out;
  }

  @Override
  public Integer call() throws IOException {
    Map<String, String> libraries = new TreeMap<>();
    Launcher.sampleNames().forEach(name -> libraries.put(name, "(built on first use)"));
    Launcher.discovery().list().forEach(each -> libraries.put(each.name(), each.file().toString()));
    var grid = Grid.leftAligned(out, "source", "library");
    for (var library : libraries.entrySet()) {
      grid.add(List.of(library.getKey(), library.getValue()));
    }
    grid.flush();
    return ExitCode.OK;
  }
}

package dev.nativesource.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.Catalog;
import dev.nativesource.NativeSource;
import dev.nativesource.cli.sql.TableName;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "tables", description = "Print the tables of a source, as --table takes them.")
final class TablesCommand implements Callable<Integer> {
  private final OutputStream out;

  @Mixin private SourceArguments sourceArguments = new SourceArguments();

  TablesCommand(OutputStream out) {
    this.out = out;
  }

  @Override
  public Integer call() throws IOException {
    try (NativeSource source = sourceArguments.open()) {
      Catalog catalog = source.catalog();
      for (List<String> namespace : catalog.namespaces()) {
        for (String name : catalog.tables(namespace)) {
          out.write((new TableName(namespace, name) + "\n").getBytes(UTF_8));
        }
        out.flush();
      }
    }
    return ExitCode.OK;
  }
}

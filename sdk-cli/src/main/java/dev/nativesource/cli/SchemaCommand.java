package dev.nativesource.cli;

import dev.nativesource.NativeSource;
import dev.nativesource.cli.terminal.Grid;
import dev.nativesource.schema.Column;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(name = "schema", description = "Print a source's columns and their types.")
final class SchemaCommand implements Callable<Integer> {
  private final OutputStream out;

  @Mixin private SourceArguments sourceArguments = new SourceArguments();

  SchemaCommand(OutputStream out) {
    this.out = out;
  }

  @Override
  public Integer call() throws IOException {
    try (NativeSource source = sourceArguments.open()) {
      var grid = Grid.leftAligned(out, "column", "type", "nullable");
      for (Column column : source.schema().columns()) {
        grid.add(
            List.of(column.name(), column.type().toString(), column.nullable() ? "yes" : "no"));
      }
      grid.flush();
    }
    return ExitCode.OK;
  }
}

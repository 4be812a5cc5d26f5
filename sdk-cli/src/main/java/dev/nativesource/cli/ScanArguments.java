package dev.nativesource.cli;

import dev.nativesource.NativeSource;
import dev.nativesource.cli.sql.ColumnNames;
import dev.nativesource.cli.sql.WhereClause;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The arguments that choose rows and columns. */
final class ScanArguments {
  @Option(
      names = "--where",
      paramLabel = "SQL",
      description = "Keep the rows for which this condition is true.")
  private @Nullable String where;

  @Option(
      names = "--select",
      paramLabel = "A,B",
      description = "Keep these columns, in this order.")
  private @Nullable String select;

  @Option(names = "--limit", paramLabel = "N", description = "Stop after this many rows.")
  private @Nullable Long limit;

  Scan scan(NativeSource source) {
    // The command is often pointed at a library that is still being written.
    Scan scan = source.scan().withOptions(ReadOptions.defaults().withFullChecks());
    if (where != null) {
      scan = scan.where(WhereClause.parse(where, source.schema()));
    }
    if (select != null) {
      scan = scan.select(new ColumnNames(source.schema()).select(select));
    }
    return limit == null ? scan : scan.limit(limit);
  }
}

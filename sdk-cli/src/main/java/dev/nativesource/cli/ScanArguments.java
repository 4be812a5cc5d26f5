package dev.nativesource.cli;

import dev.nativesource.NativeSource;
import dev.nativesource.cli.sql.ColumnNames;
import dev.nativesource.cli.sql.WhereClause;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.scan.Scan;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The arguments that choose rows and columns. */
final class ScanArguments {
  /** The command is often pointed at a library that is still being written. */
  static final ReadOptions READ_OPTIONS = ReadOptions.defaults().withFullChecks();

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

  OptionalLong limit() {
    if (limit != null && limit < 0) {
      throw new IllegalArgumentException("expected a limit of 0 or more but found " + limit);
    }
    return limit == null ? OptionalLong.empty() : OptionalLong.of(limit);
  }

  /** Returns the scan without its limit, which a stream cannot have. */
  Scan scan(NativeSource source) {
    Scan scan = source.scan().withOptions(READ_OPTIONS);
    if (where != null) {
      scan = scan.where(WhereClause.parse(where, source.schema()));
    }
    if (select != null) {
      scan = scan.select(new ColumnNames(source.schema()).select(select));
    }
    return scan;
  }
}

package dev.nativesource.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.cli.terminal.StderrLogging;
import dev.nativesource.cli.terminal.Text;
import dev.nativesource.error.NativeSourceException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.Arrays;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** Runs a subcommand, and turns its failure into a message and an exit status. */
@Command(
    name = "nativesource",
    description = "Reads and writes data sources that are written in Rust, C++ or C.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    sortOptions = false)
public final class Main {
  private final PrintWriter err;

  @Option(
      names = {"-v", "--verbose"},
      scope = ScopeType.INHERIT,
      description = "Show stack traces and all of the library's log.")
  private boolean verbose;

  private Main(PrintWriter err) {
    this.err = err;
  }

  public static void main(String[] arguments) {
    // System.out would swallow a failure to write.
    var out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
    System.exit(run(out, System.err, arguments));
  }

  static int run(OutputStream out, OutputStream err, String... arguments) {
    var main = new Main(writer(err));
    if (lostCharacters(arguments)) {
      main.report("an argument has characters that the locale lacks. Set LC_ALL=C.UTF-8");
      return ExitCode.USAGE;
    }
    return new CommandLine(main)
        .addSubcommand(new ReadCommand(out, main.err))
        .addSubcommand(new CopyCommand(main.err))
        .addSubcommand(new NewCommand(writer(out)))
        .addSubcommand(new SchemaCommand(out))
        .addSubcommand(new TablesCommand(out))
        .addSubcommand(new CheckCommand(out))
        .addSubcommand(new ListCommand(out))
        .addSubcommand(new PackageCommand(writer(out)))
        .setOut(writer(out))
        .setErr(main.err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionStrategy(main::execute)
        .setParameterExceptionHandler((failure, ignored) -> main.misused(failure))
        .setExecutionExceptionHandler((failure, command, parsed) -> main.failed(failure))
        .execute(arguments);
  }

  private int execute(CommandLine.ParseResult parsed) {
    StderrLogging.configure(err, verbose);
    try {
      return new CommandLine.RunLast().execute(parsed);
    } catch (VirtualMachineError | LinkageError failure) {
      return failed(failure);
    }
  }

  private int misused(ParameterException failure) {
    report(Misuse.describe(failure));
    err.println("See " + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help");
    return ExitCode.USAGE;
  }

  private int failed(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof IOException) {
      // Sources fail with unchecked exceptions, so this is the output. Java gives no errno.
      if (message.equals("Broken pipe")) {
        return ExitCode.OK;
      }
      report("could not write the output: " + message);
    } else if (failure instanceof NativeSourceException
        || failure instanceof IllegalArgumentException) {
      report(message);
    } else {
      report(failure + (verbose ? "" : ". --verbose shows the stack trace"));
    }
    if (verbose) {
      printTrace(failure);
    }
    return ExitCode.SOFTWARE;
  }

  /** A throwable prints each line as an object, so a newline within one comes from a message. */
  private void printTrace(Throwable failure) {
    failure.printStackTrace(
        new PrintWriter(err) {
          @Override
          public void println(Object line) {
            err.println(Text.printable(line.toString().replace("\t", "  ")));
          }
        });
  }

  private void report(String message) {
    err.println("nativesource: " + Text.printable(message));
  }

  /** Java replaces what it cannot decode, and the changed filter would match other rows. */
  private static boolean lostCharacters(String[] arguments) {
    return !UTF_8.name().equals(System.getProperty("sun.jnu.encoding"))
        && Arrays.stream(arguments).anyMatch(argument -> argument.indexOf(0xFFFD) >= 0);
  }

  private static PrintWriter writer(OutputStream stream) {
    return new PrintWriter(new OutputStreamWriter(stream, UTF_8), true);
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"nativesource " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}

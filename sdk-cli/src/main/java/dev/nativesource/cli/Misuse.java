package dev.nativesource.cli;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Says what is wrong with a command line. Picocli's own messages quote the arguments, and one that
 * is out of place may hold a password.
 */
final class Misuse {
  private static final Pattern FLAG = Pattern.compile("^(--[a-z-]+(?==|$)|-[a-zA-Z])");

  private Misuse() {}

  static String describe(ParameterException failure) {
    if (failure instanceof UnmatchedArgumentException unmatched) {
      return unexpected(unmatched);
    }
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof MissingParameterException) {
      return message.replaceFirst("(?s) but found .*", "");
    }
    if (failure instanceof OverwrittenOptionException repeated) {
      return name(repeated.getOverwritten()) + " is given twice";
    }
    // A value that does not convert is shown, unless it looks like an option of a source.
    ArgSpec argument = failure.getArgSpec();
    boolean misplaced =
        argument != null
            && !argument.paramLabel().contains("=")
            && String.valueOf(failure.getValue()).contains("=");
    return misplaced ? "Invalid value for " + name(argument) : message;
  }

  private static String unexpected(UnmatchedArgumentException failure) {
    String first = failure.getUnmatched().stream().findFirst().orElse("");
    String command = failure.getCommandLine().getCommandName();
    if (first.startsWith("-")) {
      String flag =
          FLAG.matcher(first).results().map(MatchResult::group).findFirst().orElse("as given");
      return command + " has no option " + flag;
    }
    var subcommands = failure.getCommandLine().getSubcommands().keySet();
    return subcommands.isEmpty()
        ? command + " got too many arguments. Each option of a source needs its own -o"
        : "Expected one of the commands " + String.join(", ", subcommands);
  }

  private static String name(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }
}

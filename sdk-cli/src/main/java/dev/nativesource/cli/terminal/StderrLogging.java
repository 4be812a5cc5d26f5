package dev.nativesource.cli.terminal;

import java.io.PrintWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/** Prints each log event as one escaped line, which slf4j-simple cannot do. */
public final class StderrLogging implements SLF4JServiceProvider {
  private static volatile @Nullable PrintWriter err;
  private static volatile boolean verbose;

  /** Starts printing warnings and errors, and if verbose, all that the SDK and libraries log. */
  public static void configure(PrintWriter err, boolean verbose) {
    StderrLogging.err = err;
    StderrLogging.verbose = verbose;
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return LineLogger::new;
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return new BasicMarkerFactory();
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0";
  }

  @Override
  public void initialize() {}

  private static final class LineLogger extends LegacyAbstractLogger {
    LineLogger(String name) {
      this.name = name;
    }

    @Override
    public boolean isErrorEnabled() {
      return true;
    }

    @Override
    public boolean isWarnEnabled() {
      return true;
    }

    @Override
    public boolean isInfoEnabled() {
      return verbose && name.startsWith("dev.nativesource.");
    }

    @Override
    public boolean isDebugEnabled() {
      return isInfoEnabled();
    }

    @Override
    public boolean isTraceEnabled() {
      return isInfoEnabled();
    }

    @Override
    protected String getFullyQualifiedCallerName() {
      return LineLogger.class.getName();
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String pattern,
        Object @Nullable [] arguments,
        @Nullable Throwable cause) {
      String label = level == Level.WARN ? "warning" : level.name().toLowerCase(Locale.ROOT);
      String message =
          MessageFormatter.basicArrayFormat(pattern, arguments)
              + (cause == null ? "" : ": " + cause);
      PrintWriter out = err;
      if (out != null) {
        out.println("nativesource: " + label + ": " + Text.printable(message));
      }
    }
  }
}

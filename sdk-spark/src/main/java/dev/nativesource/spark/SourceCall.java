package dev.nativesource.spark;

import dev.nativesource.Capability;
import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.io.FileIO;
import dev.nativesource.metric.Metric;
import dev.nativesource.spark.hadoop.HadoopFileIO;
import dev.nativesource.spark.hadoop.HadoopSettings;
import dev.nativesource.spark.version.Redaction;
import dev.nativesource.spark.version.SessionConf;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A source and its options on the driver. It holds no handle, so a plan that is dropped leaves
 * nothing open. Two are equal when they would give the same rows.
 */
public final class SourceCall {
  /** The adapter's option for a source with admission control. Any other gets it as its own. */
  static final String MAX_ROWS_PER_TRIGGER = "maxRowsPerTrigger";

  private record Declared(
      Set<Capability> capabilities, List<Metric> metrics, DeclaredSettings settings) {}

  /** The options that each library last named as secrets, by its SHA-256. */
  private static final Map<String, Set<String>> SECRETS = new ConcurrentHashMap<>();

  private final SparkSession session;
  private final SourceLibrary library;
  private final String sha256;
  private final Discovery discovery;
  private final Options options;
  private final Errors errors;

  /** The location of a catalog's table, if it is local while the default file system is not. */
  private final @Nullable String localTable;

  private volatile @Nullable Configuration hadoop;
  private volatile @Nullable Declared declared;

  private SourceCall(
      SparkSession session,
      SourceLibrary library,
      String sha256,
      Discovery discovery,
      Options options,
      @Nullable String localTable) {
    this.session = session;
    this.library = library;
    this.sha256 = sha256;
    this.discovery = discovery;
    this.options = options;
    this.localTable = localTable;
    this.errors = Errors.redacting(options.forLibrary().asMap(), SessionConf.of(session));
  }

  static SourceCall inActiveSession(String name, Options options) {
    return in(SparkSession.active(), name, options);
  }

  public static SourceCall in(SparkSession session, String name, Options options) {
    Settings.checkEnabled(name);
    Settings.checkIsolation(session, name);
    Discovery discovery = Settings.discovery(session);
    return Errors.PLAIN.get(
        () -> {
          SourceLibrary library = discovery.require(name);
          // Each opening would search Spark's class path again.
          Discovery found =
              discovery
                  .withClassLoaders(List.of())
                  .withPackages(
                      library.form() == SourceLibrary.Form.PACKAGE
                          ? List.of(library.file())
                          : List.of());
          return new SourceCall(session, library, library.sha256(), found, options, null);
        });
  }

  public SourceCall withOptions(Options overrides) {
    var changed =
        new SourceCall(session, library, sha256, discovery, options.with(overrides), localTable);
    if (changed.options.equals(options)) {
      changed.declared = declared;
    }
    return changed;
  }

  /** Also takes the configuration that Spark has made for a query, which is slow to make again. */
  public SourceCall withOptions(Options overrides, Configuration ofQuery) {
    SourceCall changed = withOptions(overrides);
    changed.hadoop = ofQuery;
    return changed;
  }

  /** Says that the option {@code path} comes from a catalog, and is local if it has no scheme. */
  SourceCall inCatalog() {
    return Locations.areLocalByDefault(hadoop())
        ? this
        : new SourceCall(session, library, sha256, discovery, options, options.get(Provider.PATH));
  }

  /**
   * Adds the settings that the library declares, as they are at this moment.
   *
   * @param schema the columns that are read or written, unless they are yet to be inferred
   */
  SourceCall withSettings(SessionConf conf, @Nullable StructType schema) {
    DeclaredSettings settings = declared().settings();
    if (settings.settings().isEmpty()) {
      return this;
    }
    SourceCall supplied = withOptions(settings.read(options, conf, hadoop(conf), schema));
    // Spark has gone by what the source declares without them, so it is not asked again.
    supplied.declared = declared;
    return supplied;
  }

  /** Returns the session's configuration with the options, as it was at the first call. */
  Configuration hadoop() {
    Configuration known = hadoop;
    if (known == null) {
      known = hadoop(SessionConf.of(session));
      hadoop = known;
    }
    return known;
  }

  private Configuration hadoop(SessionConf conf) {
    Configuration all = conf.hadoop(session.sparkContext());
    options.without(Provider.PATH).without(Locations.PATHS).asMap().forEach(all::set);
    return all;
  }

  /** Returns the options with their paths on the default file system, if the library reaches it. */
  Options located() {
    return Locations.areLocalByDefault(hadoop()) || !capabilities().contains(Capability.HOST_FILES)
        ? options
        : Locations.qualify(options, localTable, hadoop());
  }

  public String name() {
    return library.name();
  }

  SparkSession session() {
    return session;
  }

  public Errors errors() {
    return errors;
  }

  public @Nullable String option(String key) {
    return options.get(key);
  }

  @Nullable String maxRowsPerTrigger() {
    String rows = options.get(MAX_ROWS_PER_TRIGGER);
    return rows != null && capabilities().contains(Capability.ADMISSION_CONTROL) ? rows : null;
  }

  /** Opening the source does that. If it refuses these options, an earlier opening has to serve. */
  void hideSecrets() {
    try {
      declared();
    } catch (Exception refused) {
      SECRETS.getOrDefault(sha256, Set.of()).forEach(name -> Redaction.hideOption(session, name));
    }
  }

  Set<Capability> capabilities() {
    return declared().capabilities();
  }

  /** Returns the metrics that the source's readers or writers report. */
  List<Metric> metrics(Metric.Scope tasks) {
    return declared().metrics().stream().filter(metric -> metric.isReportedBy(tasks)).toList();
  }

  private synchronized Declared declared() {
    Declared known = declared;
    if (known == null) {
      try (NativeSource source = open(options.without(MAX_ROWS_PER_TRIGGER), files())) {
        known =
            errors.get(
                () ->
                    new Declared(
                        source.capabilities(), source.metrics(), DeclaredSettings.of(source)));
      }
      declared = known;
    }
    return known;
  }

  /** Opens the source for the length of some work. The handles that the work opens outlive it. */
  public <T> T apply(Function<NativeSource, T> work) {
    return apply(files(), work);
  }

  public <T> T apply(FileIO files, Function<NativeSource, T> work) {
    try (NativeSource source = open(files)) {
      return errors.get(() -> work.apply(source));
    }
  }

  /** Applies work that fails if the source does not know the type of one of these columns. */
  public <T> T applyTo(StructType columns, Function<NativeSource, T> work) {
    return Conditions.withTypes(this, columns, () -> apply(work));
  }

  /** The caller closes the source. */
  NativeSource open() {
    return open(files());
  }

  private NativeSource open(FileIO files) {
    Options given = located();
    return open(maxRowsPerTrigger() == null ? given : given.without(MAX_ROWS_PER_TRIGGER), files);
  }

  private NativeSource open(Options given, FileIO files) {
    NativeSource source =
        errors.get(
            () ->
                NativeSource.open(name(), given.forLibrary().asMap(), discovery.withFileIO(files)));
    SECRETS.put(sha256, source.secretOptions());
    source.secrets().names().forEach(secret -> Redaction.hideOption(session, secret));
    return source;
  }

  private FileIO files() {
    return new HadoopFileIO(hadoop());
  }

  /** Returns what a task needs to load the same library, and to lend it the same files. */
  Shipment shipment() {
    boolean lends = capabilities().contains(Capability.HOST_FILES);
    return shipment(lends ? hadoop() : new Configuration(/* loadDefaults= */ false));
  }

  public Shipment shipment(Configuration hadoop) {
    return Shipment.of(
        library, sha256, session, new HadoopSettings(hadoop), options.forLibrary().asMap(), errors);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SourceCall that
        && name().equals(that.name())
        && sha256.equals(that.sha256)
        && options.equals(that.options)
        && Objects.equals(localTable, that.localTable);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name(), sha256, options);
  }

  /** Options may be secrets, so no plan shows them. */
  @Override
  public String toString() {
    return name();
  }
}

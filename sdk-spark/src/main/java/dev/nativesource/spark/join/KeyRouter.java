package dev.nativesource.spark.join;

import dev.nativesource.spark.join.JoinKeysExec.Feed;
import dev.nativesource.spark.version.Scala;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.trees.TreePattern$;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.types.StructField;

/** Carries keys down one plan, from its joins to its scans. */
final class KeyRouter {
  private static final int MAX_FEEDS = 8;

  /**
   * Says that a row is of no use unless this field of it is among these keys.
   *
   * @param fragile whether something on the way to the join might {@link Failures fail} on a row
   */
  private record Demand(Field field, KeySource source, boolean fragile) {
    Demand on(Field other) {
      return new Demand(other, source, fragile);
    }
  }

  /** Finds keys that include all values which a join gives in a field of one side. */
  private interface Bounds {
    Optional<KeySource> of(Side side, Field field);
  }

  private final SparkPlan root;
  private final boolean adaptive;

  KeyRouter(SparkPlan root, boolean adaptive) {
    this.root = root;
    this.adaptive = adaptive;
  }

  SparkPlan route() {
    return route(root, List.of());
  }

  private SparkPlan route(SparkPlan node, List<Demand> demands) {
    if (node instanceof FileSourceScanExec) {
      return feed(node, List.of(), demands);
    } else if (node instanceof JoinKeysExec keys) {
      return feed(keys.child(), keys.feeds(), demands);
    } else if (node instanceof BaseJoinExec join) {
      return routeJoin(join, demands);
    }
    List<Demand> passing = node instanceof Exchange ? crossing(node, demands) : demands;
    List<SparkPlan> children = new ArrayList<>();
    for (SparkPlan child : Scala.asJava(node.children())) {
      children.add(route(child, below(node, children.size(), passing)));
    }
    return node.withNewChildren(Scala.seq(children));
  }

  /** Routes one side first, since the other must wait for its exchanges as they finally are. */
  private SparkPlan routeJoin(BaseJoinExec join, List<Demand> demands) {
    Side first = leader(join);
    Side second = first.other();
    BaseJoinExec half = with(first, route(first.plan(), inherited(first, demands)));
    List<Demand> all = new ArrayList<>(matching(new Side(half, second.index())));
    all.addAll(inherited(second, demands));
    return (SparkPlan) with(new Side(half, second.index()), route(second.plan(), all));
  }

  private Side leader(BaseJoinExec join) {
    if (join instanceof BroadcastHashJoinExec hash) {
      return Side.build(hash);
    }
    var left = new Side(join, 0);
    Side right = left.other();
    if (matching(left).isEmpty()) {
      return left;
    }
    return matching(right).isEmpty()
            || KeySource.fileBytes(right.plan()) < KeySource.fileBytes(left.plan())
        ? right
        : left;
  }

  private static BaseJoinExec with(Side side, SparkPlan plan) {
    SparkPlan other = side.other().plan();
    List<SparkPlan> children = side.index() == 0 ? List.of(plan, other) : List.of(other, plan);
    return (BaseJoinExec) ((SparkPlan) side.join()).withNewChildren(Scala.seq(children));
  }

  /** Returns the demands on a join that hold for a side: on its fields, or on keys equal to its. */
  private static List<Demand> inherited(Side side, List<Demand> demands) {
    var join = (SparkPlan) side.join();
    List<Demand> own = new ArrayList<>(below(join, side.index(), demands));
    if (side.needsMatch()) {
      for (Demand demand : below(join, side.other().index(), demands)) {
        // An outer or anti join would make other rows of those that lose their match.
        if (demand.fragile() && !side.commutes()) {
          continue;
        }
        positions(side.other(), demand.field())
            .flatMap(key -> Field.of(side.keys().get(key)).stream())
            .forEach(field -> own.add(demand.on(field)));
      }
    }
    return own.stream().distinct().toList();
  }

  /** Returns what a join itself demands of a side, going by the keys that the other can have. */
  private List<Demand> matching(Side side) {
    if (!side.needsMatch()) {
      return List.of();
    }
    Side other = side.other();
    boolean probes = other.isBuilt();
    List<Demand> demands =
        demands(
            side,
            key ->
                (probes ? KeySource.ofBroadcast(other, key, adaptive) : Optional.<KeySource>empty())
                    .or(() -> bound(other, key, this::broadcastBound)));
    // A shuffle takes longer to wait for, and a job to get each key from.
    return demands.isEmpty() && adaptive
        ? demands(
                side,
                key ->
                    Field.of(other.keys().get(key))
                        .flatMap(field -> KeySource.ofShuffle(other, field))
                        .or(() -> bound(other, key, KeySource::ofShuffle)))
            .stream()
            .limit(1)
            .toList()
        : demands;
  }

  private static List<Demand> demands(Side side, IntFunction<Optional<KeySource>> sources) {
    List<Demand> demands = new ArrayList<>();
    boolean fragile = Failures.arePossible(side.keys());
    for (int i = 0; i < side.keys().size(); i++) {
      int key = i;
      Field.of(side.keys().get(key))
          .flatMap(field -> sources.apply(key).map(keys -> new Demand(field, keys, fragile)))
          .ifPresent(demands::add);
    }
    return demands;
  }

  private Optional<KeySource> broadcastBound(Side side, Field field) {
    Side build = side.isBuilt() ? side : side.other();
    return build.isBuilt() && build.other().needsMatch()
        ? positions(side, field)
            .flatMap(key -> KeySource.ofBroadcast(build, key, adaptive).stream())
            .filter(KeySource::selective)
            .findFirst()
        : Optional.empty();
  }

  /** Returns keys that include all values which a side has in one of its keys. */
  private static Optional<KeySource> bound(Side side, int key, Bounds bounds) {
    return Field.of(side.keys().get(key)).flatMap(field -> bound(side.plan(), field, bounds));
  }

  private static Optional<KeySource> bound(SparkPlan node, Field field, Bounds bounds) {
    for (int i = 0; i < node.children().size() && !(node instanceof UnionExec); i++) {
      Optional<Field> inner = Lineage.below(node, i, field);
      if (inner.isPresent()) {
        SparkPlan child = node.children().apply(i);
        Optional<KeySource> own =
            node instanceof BaseJoinExec join
                ? bounds.of(new Side(join, i), inner.get())
                : Optional.empty();
        return own.or(() -> bound(child, inner.get(), bounds));
      }
    }
    return Optional.empty();
  }

  private static Stream<Integer> positions(Side side, Field field) {
    List<Optional<Field>> keys = side.keys().stream().map(Field::of).toList();
    return IntStream.range(0, keys.size())
        .filter(key -> keys.get(key).equals(Optional.of(field)))
        .boxed();
  }

  private static List<Demand> below(SparkPlan node, int child, List<Demand> demands) {
    List<Demand> passed = new ArrayList<>();
    for (Demand demand : demands) {
      boolean fragile = demand.fragile() || Failures.arePossible(Scala.asJava(node.expressions()));
      if (!(fragile && node instanceof BaseAggregateExec)) {
        Lineage.below(node, child, demand.field())
            .ifPresent(field -> passed.add(new Demand(field, demand.source(), fragile)));
      }
    }
    return passed;
  }

  /**
   * Returns the demands that are worth holding an exchange back for. None is if Spark would then
   * stop sharing the exchange, with a twin or with dynamic partition pruning.
   */
  private List<Demand> crossing(SparkPlan exchange, List<Demand> demands) {
    List<Demand> selective = demands.stream().filter(it -> it.source().selective()).toList();
    boolean mayPrune =
        exchange instanceof BroadcastExchangeExec
            && root.containsPattern(TreePattern$.MODULE$.DYNAMIC_PRUNING_EXPRESSION());
    return selective.isEmpty() || mayPrune || copies(exchange, root) > 1 ? List.of() : selective;
  }

  private static int copies(SparkPlan exchange, SparkPlan node) {
    if (node instanceof AdaptiveSparkPlanExec subquery) {
      return copies(exchange, subquery.executedPlan());
    } else if ((node instanceof Exchange || node instanceof ExchangeQueryStageExec)
        && node.output().size() == exchange.output().size()
        && node.sameResult(exchange)) {
      return 1;
    }
    return Stream.concat(
            Scala.asJava(node.children()).stream(), Scala.asJava(node.subqueries()).stream())
        .mapToInt(inner -> copies(exchange, inner))
        .sum();
  }

  private static SparkPlan feed(SparkPlan node, List<Feed> had, List<Demand> demands) {
    Map<Feed, Feed> feeds = new LinkedHashMap<>();
    had.forEach(feed -> feeds.put(feed.canonicalized(), feed));
    if (!demands.isEmpty()
        && node instanceof FileSourceScanExec scan
        && scan.relation().fileFormat() instanceof KeyTaker format
        && format.takesKeys(scan.relation())) {
      // The columns of directories and of metadata come after those of the files.
      StructField[] stored = scan.requiredSchema().fields();
      for (Demand demand : demands) {
        int column = demand.field().indexIn(scan);
        if (column < stored.length
            && (isLarge(scan) || !demand.source().isShuffled())
            && feeds.size() < MAX_FEEDS) {
          var feed = new Feed(demand.field().from(stored[column].name()), demand.source());
          feeds.putIfAbsent(feed.canonicalized(), feed);
        }
      }
    }
    return feeds.isEmpty() ? node : new JoinKeysExec(node, List.copyOf(feeds.values()));
  }

  private static boolean isLarge(FileSourceScanExec scan) {
    return scan.relation().sizeInBytes() > scan.conf().filesOpenCostInBytes();
  }
}

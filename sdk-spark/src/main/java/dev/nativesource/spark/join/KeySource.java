package dev.nativesource.spark.join;

import dev.nativesource.spark.Errors;
import dev.nativesource.spark.SparkKeys;
import dev.nativesource.spark.version.Scala;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastPartitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.joins.HashJoin$;
import org.apache.spark.sql.execution.joins.HashedRelationBroadcastMode;

/**
 * One key of a join's input that Spark computes in any case: a broadcast, or in an adaptive plan a
 * shuffle.
 *
 * @param plan the exchange or stage that the join reads
 * @param key gives the value from a key of the broadcast's hash table, or from a shuffled row
 * @param selective whether the input looks like a part of a table, which is worth waiting for
 * @param ready whether it had been computed when this was planned
 */
record KeySource(SparkPlan plan, Expression key, String name, boolean selective, boolean ready)
    implements Serializable {
  /** A plan repeats the input for each scan, and one input may repeat another. */
  private static final int MAX_OPERATORS = 100;

  /** A shuffle of larger files than these will hardly have few enough rows. */
  private static final long MAX_SHUFFLED_FILE_BYTES = 1L << 30;

  private static final long MAX_SHUFFLED_ROWS = BroadcastKeys.MAX_BYTES / Long.BYTES;

  /** Keys of any length are collected on the driver only from a shuffle of at most this size. */
  private static final long MAX_SHUFFLED_BYTES = 4 * BroadcastKeys.MAX_BYTES;

  /** To collect one key from a shuffle costs about as much as to scan and join so many bytes. */
  private static final long BYTES_PER_KEY = 64;

  /** Returns a key of a build side, if it has a type for filters and a plan to share. */
  static Optional<KeySource> ofBroadcast(Side build, int index, boolean adaptive) {
    SparkPlan plan = build.plan();
    // Adaptive execution weighs plans by their shuffles.
    if (!(plan instanceof BroadcastExchangeExec || plan instanceof BroadcastQueryStageExec)
        || (adaptive && operators(plan).anyMatch(ShuffleExchangeLike.class::isInstance))) {
      return Optional.empty();
    }
    return of(plan, build.keys().get(index), () -> inTable(build.keys(), index), adaptive);
  }

  /**
   * Returns a column of the shuffle that a side of an adaptive join reads, if it may turn out to
   * have few rows. A shuffle inside an operator, such as an aggregate's, must not be copied: Spark
   * would take the copy for the whole operator when it plans again.
   */
  static Optional<KeySource> ofShuffle(Side side, Field field) {
    SparkPlan plan = side.plan() instanceof SortExec sort ? sort.child() : side.plan();
    int index = field.indexIn(plan);
    boolean promising =
        plan instanceof ShuffleQueryStageExec stage
            ? isSelective(stage.plan())
            : plan instanceof ShuffleExchangeExec
                && isSelective(plan)
                && fileBytes(plan) <= MAX_SHUFFLED_FILE_BYTES;
    if (!promising || index < 0 || !field.path().isEmpty()) {
      return Optional.empty();
    }
    Attribute column = plan.output().apply(index);
    return of(plan, column, () -> reference(index, column), /* adaptive= */ true);
  }

  private static Optional<KeySource> of(
      SparkPlan plan, Expression column, Supplier<Expression> key, boolean adaptive) {
    if (!SparkKeys.supports(column.dataType())
        || operators(plan).count() > MAX_OPERATORS
        || !operators(plan).allMatch(node -> canRepeat(node, adaptive))) {
      return Optional.empty();
    }
    boolean ready = plan instanceof QueryStageExec stage && stage.isMaterialized();
    return Optional.of(new KeySource(plan, key.get(), column.toString(), isSelective(plan), ready));
  }

  /** Spark packs small integers into one long. */
  private static Expression inTable(List<Expression> keys, int index) {
    var all = Scala.seq(keys);
    return HashJoin$.MODULE$.rewriteKeyExpr(all).equals(all)
        ? reference(index, keys.get(index))
        : HashJoin$.MODULE$.extractKeyExprAt(all, index);
  }

  private static Expression reference(int index, Expression value) {
    return new BoundReference(index, value.dataType(), /* nullable= */ true);
  }

  boolean isShuffled() {
    return !(plan.outputPartitioning() instanceof BroadcastPartitioning);
  }

  /** Waits for the keys, and returns them unless they are too many to pay for a scan. */
  Optional<BroadcastKeys> await(List<String> column, FileSourceScanExec scan) {
    if (!isShuffled()) {
      return Optional.of(new BroadcastKeys(plan.executeBroadcast(), key, column));
    }
    long most = Math.min(MAX_SHUFFLED_ROWS, scan.relation().sizeInBytes() / BYTES_PER_KEY);
    if (!(plan.collectLeaves().head() instanceof ShuffleQueryStageExec stage
        && fits(stage.getRuntimeStatistics(), most))) {
      return Optional.empty();
    }
    List<Expression> keys = List.of(reference(0, key));
    BroadcastExchangeExec table = table(stage, ((BoundReference) key).ordinal(), keys);
    return Optional.of(new BroadcastKeys(collect(table), inTable(keys, 0), column));
  }

  private boolean fits(Statistics shuffle, long mostRows) {
    return shuffle.rowCount().exists(rows -> rows.longValue() <= mostRows)
        && (UnsafeRow.isFixedLength(key.dataType())
            || shuffle.sizeInBytes().longValue() <= MAX_SHUFFLED_BYTES);
  }

  /** Sets no time limit, as adaptive execution does not: the job may wait behind a long stage. */
  private static Broadcast<?> collect(BroadcastExchangeExec table) {
    table.prepare();
    try {
      return table.relationFuture().get();
    } catch (ExecutionException | InterruptedException e) {
      throw Errors.rethrow(e);
    }
  }

  /** Returns a broadcast of one column of a shuffle, which all scans that wait for it share. */
  private static synchronized BroadcastExchangeExec table(
      ShuffleQueryStageExec stage, int column, List<Expression> keys) {
    var shuffle = (SparkPlan) stage.shuffle();
    var tag = new TreeNodeTag<BroadcastExchangeExec>(KeySource.class.getName() + column);
    if (shuffle.getTagValue(tag).isEmpty()) {
      NamedExpression shuffled = stage.output().apply(column);
      var mode =
          new HashedRelationBroadcastMode(
              HashJoin$.MODULE$.rewriteKeyExpr(Scala.seq(keys)), /* isNullAware= */ false);
      shuffle.setTagValue(
          tag,
          new BroadcastExchangeExec(mode, new ProjectExec(Scala.seq(List.of(shuffled)), stage)));
    }
    return shuffle.getTagValue(tag).get();
  }

  KeySource withPlan(SparkPlan other) {
    return new KeySource(other, key, name, selective, ready);
  }

  KeySource canonicalized() {
    return new KeySource(plan.canonicalized(), key, "", false, false);
  }

  /** Returns the size of the files that a plan has yet to start on. */
  static double fileBytes(SparkPlan plan) {
    if (plan instanceof JoinKeysExec keys) {
      return fileBytes(keys.child());
    }
    return plan instanceof FileSourceScanExec scan
        ? scan.relation().sizeInBytes()
        : Scala.asJava(plan.children()).stream().mapToDouble(KeySource::fileBytes).sum();
  }

  private static Stream<SparkPlan> operators(SparkPlan plan) {
    return Stream.concat(
        Stream.of(plan), Scala.asJava(plan.children()).stream().flatMap(KeySource::operators));
  }

  /**
   * Spark must know a copy of the operator for the same, or the scan and the join might see other
   * keys. Adaptive execution fills a cache for each copy.
   */
  private static boolean canRepeat(SparkPlan node, boolean adaptive) {
    return Lineage.isDeterministic(node)
        && (node.children().nonEmpty()
            || node instanceof FileSourceScanExec
            || node instanceof LocalTableScanExec
            || node instanceof RangeExec
            || (node instanceof InMemoryTableScanExec && !adaptive)
            || node instanceof QueryStageExec);
  }

  private static boolean isSelective(SparkPlan node) {
    if (node instanceof BroadcastQueryStageExec stage) {
      return isSelective(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return isSelective(reused.child());
    } else if (node instanceof FileSourceScanExec scan) {
      return scan.partitionFilters().exists(KeySource::isSelective);
    } else if ((node instanceof FilterExec filter && isSelective(filter.condition()))
        || (node instanceof JoinKeysExec keys && keys.isSelective())) {
      return true;
    }
    List<SparkPlan> children = Scala.asJava(node.children());
    return children.isEmpty() || children.stream().anyMatch(KeySource::isSelective);
  }

  private static boolean isSelective(Expression condition) {
    return condition instanceof And and
        ? isSelective(and.left()) || isSelective(and.right())
        : !(condition instanceof IsNotNull);
  }
}

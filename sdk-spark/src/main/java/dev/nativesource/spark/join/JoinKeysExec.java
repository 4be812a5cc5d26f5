package dev.nativesource.spark.join;

import dev.nativesource.spark.version.PassThroughPlan;
import java.io.Serial;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.runtime.BoxedUnit;

/**
 * Hands keys to the scan that is its first child. The others are copies of the joins' exchanges, so
 * Spark makes each once for both, and holds the scan's stage back until they are made. They are
 * also part of the canonical form, so a filtered result is reused only for the same keys.
 */
final class JoinKeysExec extends PassThroughPlan {
  @Serial private static final long serialVersionUID = 1;

  /** The keys for one column of the scan. */
  record Feed(List<String> column, KeySource source) implements Serializable {
    Feed canonicalized() {
      return new Feed(column, source.canonicalized());
    }

    @Override
    public String toString() {
      return String.join(".", column) + " IN " + source.name();
    }
  }

  private final SparkPlan child;

  @SuppressWarnings("serial") // Every list here is one of the JDK's.
  private final List<Feed> feeds;

  /** Spark copies a node by calling a public constructor with its product's elements. */
  public JoinKeysExec(SparkPlan child, List<Feed> feeds) {
    this.child = child;
    this.feeds = feeds;
  }

  List<Feed> feeds() {
    return feeds;
  }

  boolean isSelective() {
    return feeds.stream().anyMatch(feed -> feed.source().selective());
  }

  @Override
  public SparkPlan child() {
    return child;
  }

  @Override
  protected List<SparkPlan> inputs() {
    Stream<KeySource> awaited = feeds.stream().map(Feed::source).filter(source -> !source.ready());
    return Stream.concat(Stream.of(child), awaited.map(KeySource::plan)).toList();
  }

  @Override
  protected SparkPlan withInputs(List<SparkPlan> inputs) {
    Iterator<SparkPlan> given = inputs.iterator();
    SparkPlan scan = given.next();
    return new JoinKeysExec(
        scan,
        feeds.stream()
            .map(feed -> feed.source().ready() ? feed : with(feed, given.next()))
            .toList());
  }

  private static Feed with(Feed feed, SparkPlan input) {
    // Spark takes it that a node which gives batches wants them from every child.
    SparkPlan exchange = input instanceof RowToColumnarExec batches ? batches.child() : input;
    return new Feed(feed.column(), feed.source().withPlan(exchange));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    handOverKeys();
    return super.doExecute();
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    handOverKeys();
    return super.doExecuteColumnar();
  }

  private void handOverKeys() {
    if (child.collectLeaves().head() instanceof FileSourceScanExec scan
        && scan.relation().fileFormat() instanceof KeyTaker format) {
      format.take(
          feeds.stream()
              .flatMap(feed -> feed.source().await(feed.column(), scan).stream())
              .toList());
    }
  }

  /** Adaptive execution counts a plan's shuffles with this, and a copy costs nothing. */
  @Override
  public void foreach(Function1<SparkPlan, BoxedUnit> visit) {
    visit.apply(this);
    inputs().stream()
        .filter(input -> !(input instanceof ShuffleExchangeLike))
        .forEach(input -> input.foreach(visit));
  }

  @Override
  public SparkPlan doCanonicalize() {
    return new JoinKeysExec(
        child.canonicalized(), feeds.stream().map(Feed::canonicalized).toList());
  }

  @Override
  public String nodeName() {
    return "JoinKeys";
  }

  @Override
  public String simpleString(int maxFields) {
    return nodeName() + " " + text();
  }

  @Override
  public String verboseStringWithOperatorId() {
    return "\n" + formattedNodeName() + "\n" + text() + "\n";
  }

  private String text() {
    return feeds.stream().map(Feed::toString).collect(Collectors.joining(", "));
  }

  @Override
  protected List<Object> arguments() {
    return List.of(child, feeds);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JoinKeysExec that
        && child.equals(that.child)
        && feeds.equals(that.feeds);
  }

  @Override
  public int hashCode() {
    return child.hashCode();
  }
}

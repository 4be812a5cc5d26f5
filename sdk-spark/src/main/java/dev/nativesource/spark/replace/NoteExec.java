package dev.nativesource.spark.replace;

import dev.nativesource.spark.version.PassThroughPlan;
import java.io.Serial;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * A line in a plan, which does no work. Spark's own nodes have no place for one that every form of
 * EXPLAIN shows in full.
 */
final class NoteExec extends PassThroughPlan {
  @Serial private static final long serialVersionUID = 1;

  private static final String REPLACED = "ReplacedScan";
  private static final String UNREPLACED = "UnreplacedScan";

  private final SparkPlan child;
  private final String title;
  private final String text;

  public NoteExec(SparkPlan child, String title, String text) {
    this.child = child;
    this.title = title;
    this.text = text;
  }

  static NoteExec replaced(SparkPlan scan, String source) {
    return new NoteExec(scan, REPLACED, "by " + source);
  }

  static NoteExec leftToSpark(SparkPlan scan, String reason) {
    return new NoteExec(scan, UNREPLACED, "because " + reason);
  }

  boolean isOfScan() {
    return title.equals(REPLACED) || title.equals(UNREPLACED);
  }

  @Override
  public String nodeName() {
    return title;
  }

  @Override
  public String simpleString(int maxFields) {
    return title + " " + text;
  }

  @Override
  public String verboseStringWithOperatorId() {
    return "\n" + formattedNodeName() + "\n" + text + "\n";
  }

  @Override
  public SparkPlan child() {
    return child;
  }

  @Override
  protected SparkPlan withInputs(List<SparkPlan> inputs) {
    return new NoteExec(inputs.get(0), title, text);
  }

  @Override
  public SparkPlan doCanonicalize() {
    return child.canonicalized();
  }

  @Override
  protected List<Object> arguments() {
    return List.of(child, title, text);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NoteExec that
        && child.equals(that.child)
        && title.equals(that.title)
        && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return child.hashCode();
  }
}

package dev.nativesource.internal.check.request;

import static dev.nativesource.predicate.Predicates.not;

import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.internal.check.rows.Values;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.PredicateJson;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Makes up predicates for a sample. The same sample always gives the same ones. */
final class PredicateGenerator {
  private static final int LEAVES = 40;
  private static final int COMBINATIONS = 200;
  private static final List<Operator> COMPARISONS =
      List.of(
          Operator.EQUAL,
          Operator.LESS_THAN_OR_EQUAL,
          Operator.GREATER_THAN_OR_EQUAL,
          Operator.LESS_THAN,
          Operator.GREATER_THAN,
          Operator.NOT_EQUAL,
          Operator.NULL_SAFE_EQUAL);

  private final Random random = new Random(1);

  /** Those that find most faults. They come first, in case there is no time for all. */
  private final List<List<Predicate>> likeliest = new ArrayList<>();

  private final List<List<Predicate>> others = new ArrayList<>();

  private PredicateGenerator() {}

  /** Returns lists of bound predicates, each of which is pushed in one call. */
  static List<List<Predicate>> of(Sample sample) {
    return new PredicateGenerator().generate(sample);
  }

  private List<List<Predicate>> generate(Sample sample) {
    Map<ColumnType, ColumnReference> earlier = new HashMap<>();
    for (Leaf leaf : Leaf.of(sample.schema(), LEAVES)) {
      ColumnReference column = leaf.reference();
      add(likeliest, column.isNull(), column.isNotNull());
      add(others, not(column.isNull()));
      if (Values.isComparable(leaf.type())) {
        addComparisons(column, leaf.type(), EdgeValues.of(leaf, sample));
        ColumnReference peer = earlier.put(leaf.type(), column);
        if (peer != null) {
          COMPARISONS.forEach(operator -> add(others, Predicate.of(operator, peer, column)));
        }
      }
    }
    addCombinations();
    Collections.shuffle(likeliest, random);
    Collections.shuffle(others, random);
    return bind(
        Stream.concat(likeliest.stream(), others.stream()).distinct().toList(), sample.schema());
  }

  private void addComparisons(ColumnReference column, ColumnType type, EdgeValues edges) {
    Literal nothing = Literal.of(type, null);
    for (Operator operator : COMPARISONS) {
      edges.extremes().forEach(value -> add(likeliest, Predicate.of(operator, column, value)));
      add(others, Predicate.of(operator, column, nothing));
      for (Literal value : edges.all()) {
        add(others, Predicate.of(operator, column, value));
      }
      Literal value = pick(edges.all());
      add(
          others,
          not(Predicate.of(operator, column, value)),
          Predicate.of(operator, value, column));
    }
    for (Literal value : edges.all()) {
      // Few rows match, so this can show a loss even where the source is larger than the sample.
      others.add(List.of(column.greaterThanOrEqualTo(value), column.lessThanOrEqualTo(value)));
      add(others, not(column.nullSafeEqualTo(value)), column.in(value, pick(edges.all())));
      if (value.value() instanceof String text) {
        addSearches(column, text);
      }
    }
    Literal value = pick(edges.all());
    add(
        others,
        column.in(edges.all()),
        not(column.in(edges.all())),
        column.in(value, nothing),
        not(column.in(value, nothing)),
        not(column.nullSafeEqualTo(nothing)));
    if (type.equals(ColumnType.STRING)) {
      // A library that translates to LIKE or to a regular expression must escape these.
      Stream.of("%", "_", ".")
          .forEach(
              wildcard -> add(others, column.contains(wildcard), not(column.contains(wildcard))));
    }
  }

  private void addSearches(ColumnReference column, String text) {
    int middle = text.offsetByCodePoints(0, text.codePointCount(0, text.length()) / 2);
    String head = text.substring(0, middle);
    String tail = text.substring(middle);
    add(
        others,
        column.startsWith(text),
        column.startsWith(head),
        not(column.startsWith(head)),
        column.endsWith(tail),
        column.contains(tail));
  }

  private void addCombinations() {
    List<Predicate> simple =
        Stream.concat(likeliest.stream(), others.stream()).map(list -> list.get(0)).toList();
    for (int i = 0; i < Math.min(COMBINATIONS, simple.size() / 4); i++) {
      Predicate first = pick(simple);
      Predicate second = pick(simple);
      others.add(
          switch (i % 5) {
            case 0 -> List.of(first, second);
            case 1 -> List.of(first.or(second));
            case 2 -> List.of(not(first.and(second)));
            case 3 -> List.of(not(first.or(second)), pick(simple));
            default -> List.of(first.and(second).or(pick(simple)));
          });
    }
  }

  private static List<List<Predicate>> bind(List<List<Predicate>> lists, SourceSchema schema) {
    List<List<Predicate>> bound = new ArrayList<>();
    for (List<Predicate> list : lists) {
      List<Predicate> pushable =
          PredicateJson.pushable(list.stream().map(one -> one.bind(schema)).toList(), schema);
      if (!pushable.isEmpty()) {
        bound.add(pushable);
      }
    }
    return bound;
  }

  private static void add(List<List<Predicate>> lists, Predicate... predicates) {
    Stream.of(predicates).forEach(predicate -> lists.add(List.of(predicate)));
  }

  private <T> T pick(List<T> list) {
    return list.get(random.nextInt(list.size()));
  }
}

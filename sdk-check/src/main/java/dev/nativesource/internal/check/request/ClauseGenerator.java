package dev.nativesource.internal.check.request;

import dev.nativesource.internal.check.rows.Sample;
import dev.nativesource.internal.check.rows.Values;
import dev.nativesource.internal.decode.FieldSelection;
import dev.nativesource.internal.driver.KnownTypes;
import dev.nativesource.predicate.ColumnReference;
import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Aggregate;
import dev.nativesource.scan.SortKey;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Makes up the scans that need an extension. The same sample always gives the same ones. */
public final class ClauseGenerator {
  private static final int LEAVES = 24;
  private static final int MIXTURES = 60;
  private static final int PREDICATES = 200;
  private static final int MANY_KEYS = 200;
  private static final int KEY_DIGITS = 18;

  private final Random random = new Random(1);
  private final Sample sample;
  private final RequestGenerator basic;
  private final List<Leaf> leaves;
  private final List<Leaf> comparable;

  public ClauseGenerator(Sample sample, RequestGenerator basic) {
    this.sample = sample;
    this.basic = basic;
    leaves = Leaf.of(sample.schema(), LEAVES);
    comparable = leaves.stream().filter(this::isComparable).toList();
  }

  private boolean isComparable(Leaf leaf) {
    return Values.isComparable(leaf.type())
        && !KnownTypes.ARROW.comparable(List.of(leaf.reference()), sample.schema()).isEmpty();
  }

  /** Keeps each innermost field alone, and then several, beside filters that may read others. */
  public List<Request> prunings() {
    List<Column> columns = sample.schema().columns();
    List<Column> nested =
        Leaf.unambiguous(columns).stream()
            .map(columns::get)
            .filter(it -> singleFields(it).size() > 1)
            .toList();
    List<Request> scans = new ArrayList<>();
    for (Column column : nested) {
      for (FieldSelection field : some(singleFields(column), LEAVES)) {
        scans.add(
            Request.PLAIN
                .select(List.of(column.name()))
                .with(new Clause.Fields(SourceSchema.of(field.apply(column)))));
      }
    }
    Collections.shuffle(scans, random);
    for (int i = 0; i < MIXTURES && !nested.isEmpty(); i++) {
      List<Column> pruned = new ArrayList<>();
      for (Column column : some(nested, 1 + random.nextInt(3))) {
        pruned.add(
            some(singleFields(column), 1 + random.nextInt(3)).stream()
                .reduce(FieldSelection::union)
                .orElseThrow()
                .apply(column));
      }
      scans.add(filter().with(new Clause.Fields(new SourceSchema(pruned))));
    }
    return scans;
  }

  private static List<FieldSelection> singleFields(Column column) {
    List<Column> children = column.children();
    return switch (column.type().kind()) {
      case STRUCT, ARRAY ->
          Leaf.unambiguous(children).stream()
              .flatMap(
                  i ->
                      singleFields(children.get(i)).stream()
                          .map(it -> FieldSelection.ofChild(i, it)))
              .toList();
      case MAP ->
          singleFields(children.get(0).children().get(1)).stream()
              .map(FieldSelection::ofMapValues)
              .toList();
      default -> List.of(FieldSelection.ALL);
    };
  }

  /** Each function comes alone too, since a library takes all of a request or nothing. */
  public List<Request> aggregates() {
    List<Aggregate> count = List.of(Aggregate.count());
    List<Aggregate> functions = new ArrayList<>(count);
    leaves.forEach(leaf -> functions.addAll(functionsOf(leaf)));
    List<Request> scans = new ArrayList<>();
    functions.forEach(it -> scans.add(aggregate(Request.PLAIN, List.of(), List.of(it))));
    for (Leaf leaf : comparable) {
      ColumnReference column = leaf.reference();
      Request noRows = Request.PLAIN.where(List.of(column.isNull(), column.isNotNull()));
      scans.add(aggregate(Request.PLAIN, List.of(leaf), count));
      scans.add(aggregate(Request.PLAIN, List.of(leaf), List.of()));
      scans.add(aggregate(noRows, List.of(leaf), count));
      scans.add(aggregate(noRows, List.of(), functionsOf(leaf)));
      scans.add(
          aggregate(Request.PLAIN.where(List.of(column.isNull())), List.of(), functionsOf(leaf)));
      // Each row is then the bound of a group, if any column tells them apart.
      scans.add(aggregate(Request.PLAIN, some(comparable, 2), functionsOf(leaf)));
    }
    for (int i = 0; i < MIXTURES; i++) {
      scans.add(
          aggregate(
              filter(),
              some(comparable, random.nextInt(3)),
              some(functions, 1 + random.nextInt(3))));
    }
    return some(scans.stream().distinct().toList(), scans.size());
  }

  private List<Aggregate> functionsOf(Leaf leaf) {
    List<Aggregate.Kind> kinds =
        !comparable.contains(leaf)
            ? List.of(Aggregate.Kind.COUNT)
            : switch (leaf.type().kind()) {
              case BYTE, SHORT, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL ->
                  List.of(Aggregate.Kind.values());
              default -> List.of(Aggregate.Kind.COUNT, Aggregate.Kind.MIN, Aggregate.Kind.MAX);
            };
    return kinds.stream().map(kind -> Aggregate.of(kind, leaf.reference())).toList();
  }

  private static Request aggregate(Request rows, List<Leaf> groupBy, List<Aggregate> functions) {
    return rows.select(List.of())
        .with(new Clause.Aggregates(groupBy.stream().map(Leaf::reference).toList(), functions));
  }

  /** Sorts by each column in all four ways, and then by several, with filters and projections. */
  public List<Request> orders() {
    List<Request> scans = new ArrayList<>();
    for (Leaf leaf : comparable) {
      for (int way = 0; way < 4; way++) {
        var order = new Clause.Order(List.of(sortKey(leaf, way)));
        Stream.of(1, limit()).forEach(rows -> scans.add(Request.PLAIN.limit(rows).with(order)));
      }
    }
    List<Request> projections = basic.projections();
    for (int i = 0; i < MIXTURES && !comparable.isEmpty(); i++) {
      List<SortKey> keys =
          some(comparable, 1 + random.nextInt(3)).stream()
              .map(it -> sortKey(it, random.nextInt(4)))
              .toList();
      scans.add(
          filter().select(pick(projections).columns()).limit(limit()).with(new Clause.Order(keys)));
    }
    return some(scans, scans.size());
  }

  private static SortKey sortKey(Leaf leaf, int way) {
    return new SortKey(leaf.reference(), way % 2 == 1, way >= 2);
  }

  private int limit() {
    return 2 + random.nextInt(random.nextBoolean() ? 8 : sample.count() + 1);
  }

  /**
   * Returns key sets and predicates, alone and beside a planned filter or a projection.
   *
   * @param wanted the columns on which the library says that it uses them
   */
  public List<Request> hints(List<ColumnReference> wanted) {
    List<Predicate> keySets =
        Stream.concat(
                wanted.stream()
                    .limit(LEAVES)
                    .flatMap(it -> Leaf.find(sample.schema(), it).stream()),
                leaves.stream())
            .distinct()
            .filter(leaf -> isComparable(leaf) && takesKeys(leaf.type()))
            .flatMap(this::keySets)
            .toList();
    List<Request> scans = new ArrayList<>();
    keySets.forEach(it -> scans.add(Request.PLAIN.with(new Clause.Hints(List.of(), List.of(it)))));
    basic.filters().stream()
        .limit(PREDICATES)
        .forEach(it -> scans.add(Request.PLAIN.with(new Clause.Hints(it.predicates(), List.of()))));
    List<Request> projections = basic.projections();
    for (int i = 0; i < MIXTURES && !leaves.isEmpty(); i++) {
      var hints = new Clause.Hints(filter().predicates(), some(keySets, 1 + random.nextInt(2)));
      scans.add(filter().select(pick(projections).columns()).with(hints));
    }
    return some(scans, scans.size());
  }

  private static boolean takesKeys(ColumnType type) {
    return switch (type.kind()) {
      case BYTE, SHORT, INTEGER, LONG, DATE, TIMESTAMP, TIMESTAMP_NTZ, STRING, BINARY -> true;
      case DECIMAL -> ((ColumnType.Decimal) type).precision() <= KEY_DIGITS;
      default -> type.arrowType() instanceof ArrowType.Timestamp;
    };
  }

  private Stream<Predicate> keySets(Leaf leaf) {
    EdgeValues edges = EdgeValues.of(leaf, sample);
    List<Object> values = new ArrayList<>();
    some(sample.parts(), 2)
        .forEach(part -> values.addAll(some(leaf.valuesIn(part.rows()), MANY_KEYS / 2)));
    return Stream.concat(
            edges.extremes().stream().map(List::of),
            Stream.of(
                List.of(Literal.of(leaf.type(), null)),
                withWiderKeys(leaf.type(), edges.all()),
                some(edges.all(), 3),
                EdgeValues.literals(leaf.type(), values)))
        .filter(keys -> !keys.isEmpty())
        .map(keys -> leaf.reference().in(keys));
  }

  /** The other side of a join may have wider integers. */
  private static List<Literal> withWiderKeys(ColumnType type, List<Literal> keys) {
    return switch (type.kind()) {
      case BYTE, SHORT, INTEGER ->
          Stream.concat(
                  keys.stream(), Stream.of(Long.MIN_VALUE, Long.MAX_VALUE).map(Predicates::literal))
              .toList();
      default -> keys;
    };
  }

  /** Returns a scan with only predicates. One in three has none. */
  private Request filter() {
    return basic.filters().isEmpty() || random.nextInt(3) == 0
        ? Request.PLAIN
        : pick(basic.filters());
  }

  private <T> T pick(List<T> list) {
    return list.get(random.nextInt(list.size()));
  }

  /** Returns at most this many, in a random order. */
  private <T> List<T> some(List<T> list, int most) {
    List<T> shuffled = new ArrayList<>(list);
    Collections.shuffle(shuffled, random);
    return shuffled.stream().limit(most).toList();
  }
}

package dev.nativesource.cli.sql;

import dev.nativesource.predicate.Literal;
import dev.nativesource.predicate.Operator;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.schema.Column;

/** Translates a SQL condition into a predicate. */
public final class WhereClause {
  static final Map<String, Operator> FUNCTIONS =
      Map.of(
          "STARTSWITH", Operator.STARTS_WITH,
          "ENDSWITH", Operator.ENDS_WITH,
          "CONTAINS", Operator.CONTAINS);

  private final Skeleton skeleton;

  private WhereClause(Skeleton skeleton) {
    this.skeleton = skeleton;
  }

  /**
   * Returns the predicate, bound to the schema.
   *
   * @throws IllegalArgumentException with the part of the SQL that is refused
   */
  public static Predicate parse(String sql, SourceSchema schema) {
    try {
      var clause = new WhereClause(new Skeleton(sql, new ColumnNames(schema)));
      return clause.condition(clause.tree()).bind(schema);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("--where: " + e.getMessage(), e);
    } catch (StackOverflowError e) {
      // Operators such as NOT nest without parentheses, and the parser has no limit for them.
      throw new IllegalArgumentException(
          "--where: a condition may be nested at most " + Predicate.MAX_DEPTH + " deep", e);
    }
  }

  private Expression tree() {
    // Complex parsing backtracks, in time that is exponential in the depth.
    CCJSqlParser parser =
        CCJSqlParserUtil.newParser(skeleton.text()).withAllowComplexParsing(false);
    try {
      Expression tree = parser.Expression();
      if (parser.getToken(1).kind == CCJSqlParserConstants.EOF) {
        return tree;
      }
      throw unsupportedAt(parser.getToken(0));
    } catch (ParseException e) {
      throw unsupportedAt(parser.getToken(0));
    }
  }

  /** The last token that was accepted can be the unknown word, as CASE is in CASE WHEN. */
  private IllegalArgumentException unsupportedAt(Token accepted) {
    return skeleton.unsupportedAt(Math.max(accepted.beginColumn - 1, 0));
  }

  private Predicate condition(Expression node) {
    Operand operand = operand(node);
    if (operand.expression() instanceof Predicate predicate) {
      return predicate;
    }
    ColumnType type = operand.type().basic();
    if (!type.equals(ColumnType.BOOLEAN) && !type.equals(ColumnType.NULL)) {
      throw new IllegalArgumentException(
          "expected a condition but found %s of type %s"
              .formatted(operand.expression(), operand.type()));
    }
    return operand.expression().equalTo(true);
  }

  private Operand operand(Expression node) {
    if (node instanceof Column placeholder) {
      return skeleton.operand(placeholder.getColumnName());
    } else if (node instanceof StringValue placeholder) {
      return skeleton.operand(placeholder.getValue());
    } else if (node instanceof NullValue) {
      return Operand.of(Predicates.literal(null));
    } else if (node instanceof ExpressionList<?> parentheses && parentheses.size() == 1) {
      return operand(parentheses.get(0));
    }
    return new Operand(predicate(node), ColumnType.BOOLEAN);
  }

  private Predicate predicate(Expression node) {
    if (node instanceof AndExpression and) {
      return Predicates.and(chain(and));
    } else if (node instanceof OrExpression or) {
      return Predicates.or(chain(or));
    } else if (node instanceof NotExpression not) {
      return Predicates.not(condition(not.getExpression()));
    } else if (node instanceof ComparisonOperator comparison) {
      return compare(
          Operator.ofSymbol(comparison.getStringExpression().replace("!=", "<>")),
          List.of(
              operand(comparison.getLeftExpression()), operand(comparison.getRightExpression())));
    } else if (node instanceof IsNullExpression test) {
      var subject = operand(test.getLeftExpression()).expression();
      return test.isNot() ? subject.isNotNull() : subject.isNull();
    } else if (node instanceof Between between) {
      return between.isNot() ? Predicates.not(between(between)) : between(between);
    } else if (node instanceof InExpression in) {
      return in.isNot() ? Predicates.not(in(in)) : in(in);
    } else if (node instanceof LikeExpression like) {
      return like.isNot() ? Predicates.not(like(like)) : like(like);
    } else if (node instanceof Function call && FUNCTIONS.containsKey(call.getName())) {
      if (call.getParameters() == null || call.getParameters().size() != 2) {
        throw new IllegalArgumentException(call.getName() + " needs two arguments");
      }
      return Predicate.of(
          FUNCTIONS.get(call.getName()),
          call.getParameters().stream().map(each -> operand(each).expression()).toList());
    }
    throw new IllegalArgumentException(
        node instanceof ExpressionList
            ? "a list in parentheses may only follow IN"
            : "unsupported SQL: " + node.getClass().getSimpleName());
  }

  /** A long chain leans left, and is deeper than the call stack. */
  private List<Predicate> chain(BinaryExpression connective) {
    Deque<Expression> links = new ArrayDeque<>();
    Expression rest = connective;
    while (rest instanceof BinaryExpression link && connective.getClass().isInstance(link)) {
      links.push(link.getRightExpression());
      rest = link.getLeftExpression();
    }
    links.push(rest);
    return links.stream().map(this::condition).toList();
  }

  private Predicate between(Between range) {
    if (range.getBetweenExpressionEnd() instanceof ComparisonOperator) {
      throw new IllegalArgumentException("a comparison after BETWEEN needs parentheses");
    }
    Operand subject = operand(range.getLeftExpression());
    Operand low = operand(range.getBetweenExpressionStart());
    Operand high = operand(range.getBetweenExpressionEnd());
    return compare(Operator.GREATER_THAN_OR_EQUAL, List.of(subject, low))
        .and(compare(Operator.LESS_THAN_OR_EQUAL, List.of(subject, high)));
  }

  private Predicate in(InExpression in) {
    if (!(in.getRightExpression() instanceof ExpressionList<?> candidates)) {
      throw new IllegalArgumentException("IN needs a list in parentheses");
    }
    List<Operand> operands = new ArrayList<>(List.of(operand(in.getLeftExpression())));
    candidates.forEach(candidate -> operands.add(operand(candidate)));
    return compare(Operator.IN, operands);
  }

  private Predicate like(LikeExpression like) {
    return LikePattern.match(
        operand(like.getLeftExpression()).expression(),
        string(like.getRightExpression()),
        like.getEscape() == null ? "\\" : string(like.getEscape()));
  }

  private String string(Expression node) {
    var found = operand(node).expression();
    if (found instanceof Literal literal && literal.value() instanceof String text) {
      return text;
    }
    throw new IllegalArgumentException("LIKE needs a string but found " + found);
  }

  private static Predicate compare(Operator operator, List<Operand> operands) {
    Operand subject =
        operands.stream()
            .filter(operand -> !(operand.expression() instanceof Literal))
            .findFirst()
            .orElse(operands.get(0));
    return Predicate.of(
        operator, operands.stream().map(operand -> Literals.coerce(operand, subject)).toList());
  }
}

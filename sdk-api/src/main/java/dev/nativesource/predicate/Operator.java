package dev.nativesource.predicate;

/** What a {@link Predicate} does with its children. It has two unless stated otherwise. */
public enum Operator {
  EQUAL("="),
  NOT_EQUAL("<>"),
  /** Equality for which null equals null and nothing else. */
  NULL_SAFE_EQUAL("<=>"),
  LESS_THAN("<"),
  LESS_THAN_OR_EQUAL("<="),
  GREATER_THAN(">"),
  GREATER_THAN_OR_EQUAL(">="),
  /** Has the value, then any number of candidates. */
  IN("IN"),
  /** Has one child. */
  IS_NULL("IS_NULL"),
  /** Has one child. */
  IS_NOT_NULL("IS_NOT_NULL"),
  STARTS_WITH("STARTS_WITH"),
  ENDS_WITH("ENDS_WITH"),
  CONTAINS("CONTAINS"),
  AND("AND"),
  OR("OR"),
  /** Has one child. */
  NOT("NOT");

  private final String symbol;

  Operator(String symbol) {
    this.symbol = symbol;
  }

  /** Returns the name that the contract and Spark's connector API give this operator. */
  public String symbol() {
    return symbol;
  }

  /**
   * Returns the operator that has this {@linkplain #symbol symbol}.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static Operator ofSymbol(String symbol) {
    for (Operator operator : values()) {
      if (operator.symbol.equals(symbol)) {
        return operator;
      }
    }
    throw new IllegalArgumentException("Unknown predicate function " + Sql.string(symbol));
  }

  boolean isConnective() {
    return this == AND || this == OR;
  }

  boolean isSearch() {
    return this == STARTS_WITH || this == ENDS_WITH || this == CONTAINS;
  }

  boolean isNullTest() {
    return this == IS_NULL || this == IS_NOT_NULL;
  }
}

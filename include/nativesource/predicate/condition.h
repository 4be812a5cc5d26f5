// Evaluating a predicate over a batch, a column at a time.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "nativesource/predicate/keys.h"
#include "nativesource/predicate/operand.h"

namespace nativesource::detail {

/// In this order, AND is the lesser of two and OR is the greater.
enum class Truth : std::uint8_t { False, Unknown, True };
using Truths = std::vector<Truth>;
using Condition = std::function<Truths(const arrow::RecordBatch&)>;

constexpr Truth truth(bool value) { return value ? Truth::True : Truth::False; }

inline Condition negate(Condition condition) {
  return [condition = std::move(condition)](const arrow::RecordBatch& batch) {
    auto truths = condition(batch);
    for (auto& value : truths) value = value == Truth::Unknown ? value : truth(value == Truth::False);
    return truths;
  };
}

/// `op` is And or Or.
inline Condition combine(Operator op, std::vector<Condition> conditions) {
  return [op, conditions = std::move(conditions)](const arrow::RecordBatch& batch) {
    Truths truths(batch.num_rows(), truth(op == Operator::And));
    for (const auto& condition : conditions) {
      const auto next = condition(batch);
      for (std::size_t row = 0; row < truths.size(); ++row) {
        truths[row] =
            op == Operator::And ? std::min(truths[row], next[row]) : std::max(truths[row], next[row]);
      }
    }
    return truths;
  };
}

inline Condition test_null(Operand operand) {
  return [operand = std::move(operand)](const arrow::RecordBatch& batch) {
    const auto values = operand.values(batch);
    Truths truths(batch.num_rows());
    for (std::int64_t row = 0; row < batch.num_rows(); ++row)
      truths[row] = truth(values->IsNull(operand.constant ? 0 : row));
    return truths;
  };
}

template <class Key>
bool holds(Operator op, const Key& left, const Key& right) {
  if constexpr (std::same_as<Key, std::string_view>) {
    if (op == Operator::StartsWith) return left.starts_with(right);
    if (op == Operator::EndsWith) return left.ends_with(right);
    if (op == Operator::Contains) return left.find(right) != std::string_view::npos;
  }
  switch (op) {
    case Operator::NotEqual: return left != right;
    case Operator::Less: return left < right;
    case Operator::LessOrEqual: return left <= right;
    case Operator::Greater: return left > right;
    case Operator::GreaterOrEqual: return left >= right;
    default: return left == right;
  }
}

template <class Key>
Condition compare(Operator op, const Operand& left, const Operand& right, const TypePtr& type) {
  return [=](const arrow::RecordBatch& batch) {
    const auto lefts = coerce(left.values(batch), type);
    const auto rights = coerce(right.values(batch), type);
    const auto left_keys = keys_of<Key>(*lefts);
    const auto right_keys = keys_of<Key>(*rights);
    const bool has_nulls = lefts->null_count() + rights->null_count() != 0;
    Truths truths(batch.num_rows());
    for (std::int64_t row = 0; row < std::ssize(truths); ++row) {
      const auto i = left.constant ? 0 : row;
      const auto j = right.constant ? 0 : row;
      if (has_nulls && (lefts->IsNull(i) || rights->IsNull(j))) {
        truths[row] =
            op == Operator::NullSafeEqual ? truth(lefts->IsNull(i) == rights->IsNull(j)) : Truth::Unknown;
      } else {
        truths[row] = truth(holds(op, left_keys[i], right_keys[j]));
      }
    }
    return truths;
  };
}

/// Literals are sorted once and searched. Other candidates are compared one by one.
template <class Key>
Condition test_membership(const Operand& value, std::span<const Operand> candidates, const TypePtr& type) {
  std::vector<Condition> conditions;
  arrow::ArrayVector literals;
  std::vector<Key> sorted;
  auto missing = Truth::False;
  for (const auto& candidate : candidates) {
    if (!candidate.constant) {
      conditions.push_back(compare<Key>(Operator::Equal, value, candidate, type));
    } else if (candidate.constant->IsNull(0)) {
      missing = Truth::Unknown;
    } else {
      append_keys(*literals.emplace_back(coerce(candidate.constant, type)), sorted);
    }
  }
  std::sort(sorted.begin(), sorted.end());
  if (!candidates.empty()) {
    // The literals own the bytes that string keys refer to.
    conditions.emplace_back([value, type, missing, owners = std::move(literals),
                             sorted = std::move(sorted)](const arrow::RecordBatch& batch) {
      const auto values = coerce(value.values(batch), type);
      const auto keys = keys_of<Key>(*values);
      Truths truths(batch.num_rows(), Truth::Unknown);
      for (std::int64_t row = 0; row < std::ssize(truths); ++row) {
        const auto i = value.constant ? 0 : row;
        if (values->IsValid(i))
          truths[row] = std::binary_search(sorted.begin(), sorted.end(), keys[i]) ? Truth::True : missing;
      }
      return truths;
    });
  }
  return combine(Operator::Or, std::move(conditions));
}

template <class Key>
Condition bind_keys(Operator op, const std::vector<Operand>& operands, const TypePtr& type) {
  if (op == Operator::In) return test_membership<Key>(operands.at(0), std::span(operands).subspan(1), type);
  return compare<Key>(op, operands.at(0), operands.at(1), type);
}

inline Condition bind_comparison(Operator op, const std::vector<Operand>& operands) {
  const auto type = comparison_type(operands);
  if (arrow::is_base_binary_like(type->id())) return bind_keys<std::string_view>(op, operands, type);
  if (op == Operator::StartsWith || op == Operator::EndsWith || op == Operator::Contains)
    fail("expected strings but found ", *type);
  if (arrow::is_decimal(type->id())) return bind_keys<arrow::Decimal128>(op, operands, type);
  return bind_keys<std::int64_t>(op, operands, type);
}

inline Condition bind_condition(const Expression& node, const arrow::Schema& schema);

inline Operand bind_operand(const Expression& node, const arrow::Schema& schema) {
  if (node.op == Operator::Column) return bind_column(node.column, schema);
  if (node.op == Operator::Literal) return bind_literal(*node.literal);
  return {arrow::boolean(), [condition = bind_condition(node, schema)](const arrow::RecordBatch& batch) {
            arrow::BooleanBuilder values;
            for (const auto value : condition(batch))
              check(value == Truth::Unknown ? values.AppendNull() : values.Append(value == Truth::True));
            return unwrap(values.Finish());
          }};
}

inline Condition bind_condition(const Expression& node, const arrow::Schema& schema) {
  const auto condition = [&](std::size_t child) { return bind_condition(node.children.at(child), schema); };
  switch (node.op) {
    case Operator::Column:
    case Operator::Literal:
      return bind_comparison(Operator::Equal,
                             {bind_operand(node, schema), bind_literal(arrow::BooleanScalar(true))});
    case Operator::And:
    case Operator::Or: return combine(node.op, {condition(0), condition(1)});
    case Operator::Not: return negate(condition(0));
    case Operator::IsNull: return test_null(bind_operand(node.children.at(0), schema));
    case Operator::IsNotNull: return negate(test_null(bind_operand(node.children.at(0), schema)));
    default: {
      std::vector<Operand> operands;
      operands.reserve(node.children.size());
      for (const auto& child : node.children) operands.push_back(bind_operand(child, schema));
      return bind_comparison(node.op, operands);
    }
  }
}

}  // namespace nativesource::detail

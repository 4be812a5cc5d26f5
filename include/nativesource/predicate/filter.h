// Predicates with Spark SQL's semantics: three-valued logic, NaN equal to itself and above everything
// else, -0.0 equal to 0.0, and strings in the order of their UTF-8 bytes.
#pragma once

#include "nativesource/predicate/condition.h"
#include "nativesource/read.h"

namespace nativesource {

/// Predicates that are bound to a schema, ready for any number of batches in any encoding. A batch's
/// columns must stand where they did in the schema.
class Filter {
 public:
  /// Binds predicates that must all be true. It throws for a missing, ambiguous or collated column, and
  /// for types that cannot be compared exactly, such as a date and a timestamp.
  Filter(const std::vector<Expression>& predicates, const arrow::Schema& schema) {
    std::vector<detail::Condition> conditions;
    conditions.reserve(predicates.size());
    for (const auto& predicate : predicates) conditions.push_back(detail::bind_condition(predicate, schema));
    condition_ = detail::combine(Operator::And, std::move(conditions));
  }

  /// Whether the constructor would take the predicate.
  static bool supports(const Expression& predicate, const arrow::Schema& schema) {
    try {
      detail::bind_condition(predicate, schema);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  /// Says for each row whether all predicates are true. The result has no nulls.
  std::shared_ptr<arrow::BooleanArray> evaluate(const arrow::RecordBatch& batch) const {
    arrow::BooleanBuilder wanted;
    check(wanted.Reserve(batch.num_rows()));
    for (const auto value : condition_(batch)) wanted.UnsafeAppend(value == detail::Truth::True);
    return std::static_pointer_cast<arrow::BooleanArray>(unwrap(wanted.Finish()));
  }

  /// The rows for which all predicates are true, in the declared types of their columns.
  Batch apply(const arrow::RecordBatch& batch) const {
    const auto wanted = evaluate(batch);
    const auto count = wanted->true_count();
    auto fields = batch.schema()->fields();
    auto columns = batch.columns();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      // Arrow cannot filter every encoding.
      const auto type = declared_type(columns[i]->type());
      if (type && !type->Equals(columns[i]->type())) {
        columns[i] = convert(columns[i], type);
        fields[i] = fields[i]->WithType(type);
      }
      if (count != batch.num_rows())
        columns[i] = unwrap(arrow::compute::Filter(columns[i], wanted)).make_array();
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), count, std::move(columns));
  }

 private:
  detail::Condition condition_;
};

}  // namespace nativesource

// Predicates with Spark SQL's semantics: three-valued logic, NaN equal to itself and above everything
// else, -0.0 equal to 0.0, and strings in the order of their UTF-8 bytes.
#pragma once

#include "nativesource/log.h"
#include "nativesource/predicate/condition.h"
#include "nativesource/predicate/key_condition.h"
#include "nativesource/read.h"

namespace nativesource {

/// Predicates that are bound to a schema, ready for any number of batches in any encoding. A batch's
/// columns must stand where they did in the schema.
class Filter {
 public:
  /// Binds predicates that must all be true. It throws for a missing, ambiguous or collated column, and
  /// for types that cannot be compared exactly, such as a date and a timestamp. It also binds those
  /// of the `hints` that it can, and leaves out the rest.
  Filter(const std::vector<Expression>& predicates, const arrow::Schema& schema,
         const RuntimeFilters& hints = {}) {
    std::vector<detail::Condition> conditions;
    conditions.reserve(predicates.size());
    for (const auto& predicate : predicates) conditions.push_back(detail::bind_condition(predicate, schema));
    add_hints(hints.predicates, schema, conditions);
    add_hints(hints.key_sets, schema, conditions);
    condition_ = detail::combine(Operator::And, std::move(conditions));
    for (const auto& field : schema.fields()) types_.push_back(types_of(field));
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

  /// The rows for which all predicates are true, without encodings. A column to which the schema gives a
  /// basic type comes in its basic form.
  Batch apply(const arrow::RecordBatch& batch) const {
    const auto wanted = evaluate(batch);
    const auto count = wanted->true_count();
    auto fields = batch.schema()->fields();
    auto columns = batch.columns();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      // Arrow cannot filter every encoding.
      const auto types = i < types_.size() ? types_[i] : detail::Types::Basic;
      const auto plain = detail::host_field(fields[i]->WithType(columns[i]->type()), types, 0);
      if (plain && !plain->type()->Equals(columns[i]->type())) {
        columns[i] = convert(columns[i], plain->type());
        fields[i] = plain;
      }
      if (count != batch.num_rows())
        columns[i] = unwrap(arrow::compute::Filter(columns[i], wanted)).make_array();
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), count, std::move(columns));
  }

 private:
  template <class Hint>
  static void add_hints(const std::vector<Hint>& hints, const arrow::Schema& schema,
                        std::vector<detail::Condition>& conditions) {
    for (const auto& hint : hints) {
      try {
        conditions.push_back(detail::bind_condition(hint, schema));
      } catch (const Error& error) {
        log(Level::Debug, "a runtime filter stays unused: ", error.message());
      }
    }
  }

  static detail::Types types_of(const detail::FieldPtr& field) {
    const auto basic = detail::host_field(field, detail::Types::Basic, 0);
    return basic && basic->Equals(plain_field(field)) ? detail::Types::Basic : detail::Types::Arrow;
  }

  detail::Condition condition_;
  /// For each column of the schema.
  std::vector<detail::Types> types_;
};

}  // namespace nativesource

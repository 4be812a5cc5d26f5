// Holding batches to the negotiated schema.
#pragma once

#include <utility>

#include "nativesource/batch/convert.h"
#include "nativesource/batch/nulls.h"
#include "nativesource/read.h"

namespace nativesource::detail {

/// Checks the batches of one stream, and converts what their receiver does not take.
class Conformer {
 public:
  enum class Receiver : std::uint8_t { Plain, TakesEncodings };

  Conformer(const std::shared_ptr<arrow::Schema>& declared, Receiver receiver)
      : declared_(declared), schema_(declared), receiver_(receiver) {}

  /// The types of the conformed batches. A stream has one schema, so the first batch settles it.
  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }

  Batch conform(const arrow::RecordBatch& batch) {
    check_shape(batch);
    if (!std::exchange(settled_, true) && receiver_ == Receiver::TakesEncodings) settle(batch);
    arrow::ArrayVector columns;
    columns.reserve(declared_->fields().size());
    for (int i = 0; i < declared_->num_fields(); ++i) {
      try {
        columns.push_back(conform_column(batch, i));
      } catch (const Error& error) {
        fail("column '", declared_->field(i)->name(), "': ", error.message());
      }
    }
    return arrow::RecordBatch::Make(schema_, batch.num_rows(), std::move(columns));
  }

 private:
  void check_shape(const arrow::RecordBatch& batch) const {
    if (batch.num_rows() < 0) fail("a batch has ", batch.num_rows(), " rows");
    for (const auto count : {batch.schema()->fields().size(), batch.column_data().size()}) {
      if (count != declared_->fields().size())
        fail("expected ", declared_->num_fields(), " columns but found ", count);
    }
    for (int i = 0; i < declared_->num_fields(); ++i) {
      const auto& name = declared_->field(i)->name();
      if (batch.column_name(i) != name)
        fail("expected the column '", name, "' but found '", batch.column_name(i), "'");
    }
  }

  /// Flat columns keep their encoding. Nested ones are made plain, since their nulls are checked here.
  void settle(const arrow::RecordBatch& batch) {
    auto fields = declared_->fields();
    for (int i = 0; i < declared_->num_fields(); ++i) {
      const auto& found = batch.column_data(i)->type;
      const auto& values = value_type(found);
      const bool is_flat = !arrow::is_nested(values->id()) && values->id() != arrow::Type::EXTENSION;
      // A narrower type is widened here, since a later batch may need the full width.
      const bool is_encoding =
          values->Equals(fields[i]->type()) || arrow::is_base_binary_like(fields[i]->type()->id());
      if (is_flat && is_encoding && widens(values, *fields[i]->type()))
        fields[i] = fields[i]->WithType(found);
    }
    schema_ = arrow::schema(std::move(fields));
  }

  ArrayPtr conform_column(const arrow::RecordBatch& batch, int position) const {
    auto column = batch.column(position);
    if (column->length() != batch.num_rows())
      fail("expected ", batch.num_rows(), " rows but found ", column->length());
    check(column->Validate());
    const auto& field = *declared_->field(position);
    const auto& settled = schema_->field(position)->type();
    if (receiver_ == Receiver::Plain || !column->type()->Equals(settled)) {
      if (!settled->Equals(field.type()))
        fail("expected ", *settled, ", as in the first batch, but found ", *column->type());
      column = convert(column, settled);
    }
    check_nulls(*column, field);
    return column;
  }

  std::shared_ptr<arrow::Schema> declared_;
  std::shared_ptr<arrow::Schema> schema_;
  Receiver receiver_;
  bool settled_ = false;
};

}  // namespace nativesource::detail

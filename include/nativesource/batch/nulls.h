// Finding nulls where a schema allows none.
#pragma once

#include "nativesource/batch/scalars.h"

namespace nativesource::detail {

inline bool forbids_nulls(const arrow::Field& field) {
  return !field.nullable() && field.type()->id() != arrow::Type::NA;
}

/// Also true if the nulls stand only under null parents or outside a slice, where they do not count.
inline bool may_have_forbidden_nulls(const arrow::ArrayData& data, const arrow::Field& field) {
  if (forbids_nulls(field) && data.ComputeLogicalNullCount() != 0) return true;
  for (int i = 0; i < field.type()->num_fields(); ++i) {
    if (may_have_forbidden_nulls(*data.child_data[i], *field.type()->field(i))) return true;
  }
  return false;
}

inline void check_row(const arrow::Array& array, const arrow::Field& field, std::int64_t row);

template <class List>
void check_elements(const List& list, const arrow::Field& element, std::int64_t row) {
  for (std::int64_t i = 0; i < list.value_length(row); ++i)
    check_row(*list.values(), element, list.value_offset(row) + i);
}

inline void check_row(const arrow::Array& array, const arrow::Field& field, std::int64_t row) {
  if (array.IsNull(row)) {
    if (forbids_nulls(field)) fail("expected no nulls in '", field.name(), "' but found one");
  } else if (array.type_id() == arrow::Type::STRUCT) {
    for (int i = 0; i < array.num_fields(); ++i)
      check_row(*as<arrow::StructArray>(array).field(i), *field.type()->field(i), row);
  } else if (array.type_id() == arrow::Type::FIXED_SIZE_LIST) {
    check_elements(as<arrow::FixedSizeListArray>(array), *field.type()->field(0), row);
  } else if (arrow::is_nested(array.type_id())) {
    check_elements(as<arrow::ListArray>(array), *field.type()->field(0), row);
  }
}

/// If the field is nested, `array` must have its plain type.
inline void check_nulls(const arrow::Array& array, const arrow::Field& field) {
  if (!may_have_forbidden_nulls(*array.data(), field)) return;
  if (!arrow::is_nested(field.type()->id()))
    fail("expected no nulls but found ", array.ComputeLogicalNullCount());
  for (std::int64_t row = 0; row < array.length(); ++row) check_row(array, field, row);
}

}  // namespace nativesource::detail

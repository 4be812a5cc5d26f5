// Turning any encoding of a type into its plain form.
#pragma once

#include <arrow/array.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/buffer_builder.h>
#include <arrow/compute/api_vector.h>
#include <arrow/util/bitmap_ops.h>

#include <algorithm>
#include <limits>

#include "nativesource/batch/scalars.h"

namespace nativesource {

/// Returns the values as `type`, which has no encoding, with no offset at any level. A value that
/// does not fit is an error. An array that is already so is returned as it is.
inline std::shared_ptr<arrow::Array> convert(const std::shared_ptr<arrow::Array>& array,
                                             const std::shared_ptr<arrow::DataType>& type);

namespace detail {

inline bool has_offset(const arrow::ArrayData& data) {
  return data.offset != 0 ||
         std::ranges::any_of(data.child_data, [](const auto& child) { return has_offset(*child); });
}

inline std::shared_ptr<arrow::Buffer> validity_at_zero(const arrow::Array& array) {
  if (array.null_count() == 0) return nullptr;
  if (array.offset() == 0) return array.null_bitmap();
  return unwrap(arrow::internal::CopyBitmap(arrow::default_memory_pool(), array.null_bitmap_data(),
                                            array.offset(), array.length()));
}

inline ArrayPtr take(const ArrayPtr& values, const arrow::Array& positions) {
  return unwrap(arrow::compute::Take(*values, positions));
}

inline ArrayPtr expand_runs(const arrow::RunEndEncodedArray& runs, const TypePtr& type) {
  const auto ends = widen(unwrap(runs.LogicalRunEnds(arrow::default_memory_pool())), arrow::int64());
  arrow::Int64Builder positions;
  check(positions.Reserve(runs.length()));
  for (std::int64_t run = 0; run < ends->length(); ++run) {
    const auto end = std::min(as<arrow::Int64Array>(*ends).Value(run), runs.length());
    while (positions.length() < end) positions.UnsafeAppend(run);
  }
  return take(convert(runs.LogicalValues(), type), *unwrap(positions.Finish()));
}

inline ArrayPtr convert_struct(const arrow::StructArray& array, const TypePtr& type, bool by_name) {
  if (array.num_fields() != type->num_fields()) fail("expected ", *type, " but found ", *array.type());
  arrow::ArrayDataVector children;
  for (int i = 0; i < type->num_fields(); ++i) {
    const auto& field = *type->field(i);
    if (by_name && array.type()->field(i)->name() != field.name())
      fail("expected ", *type, " but found ", *array.type());
    children.push_back(with_context("field '" + field.name() + "'",
                                    [&] { return convert(array.field(i), field.type())->data(); }));
  }
  return arrow::MakeArray(
      arrow::ArrayData::Make(type, array.length(), {validity_at_zero(array)}, children, array.null_count()));
}

/// Arrow's own cast takes the offsets of a list view for those of a list, and loses values.
template <class List>
ArrayPtr convert_list(const List& list, const TypePtr& type) {
  constexpr bool is_view = arrow::is_list_view(List::TypeClass::type_id);
  arrow::TypedBufferBuilder<std::int32_t> offsets;
  check(offsets.Reserve(list.length() + 1));
  offsets.UnsafeAppend(0);
  arrow::Int64Builder positions;
  std::int64_t total = 0;
  for (std::int64_t row = 0; row < list.length(); ++row) {
    const std::int64_t length = is_view && list.IsNull(row) ? 0 : list.value_length(row);
    total += length;
    if (total > std::numeric_limits<std::int32_t>::max())
      fail("the lists of one batch hold over 2^31 values");
    offsets.UnsafeAppend(static_cast<std::int32_t>(total));
    for (std::int64_t i = 0; is_view && i < length; ++i) check(positions.Append(list.value_offset(row) + i));
  }
  const auto& element = type->field(0)->type();
  ArrayPtr values;
  if constexpr (is_view) {
    values = take(convert(list.values(), element), *unwrap(positions.Finish()));
  } else {
    values = list.values()->Slice(total == 0 ? 0 : list.value_offset(0), total);
    values = type->id() == arrow::Type::MAP ? convert_struct(as<arrow::StructArray>(*values), element, false)
                                            : convert(values, element);
  }
  return arrow::MakeArray(arrow::ArrayData::Make(type, list.length(),
                                                 {validity_at_zero(list), unwrap(offsets.Finish())},
                                                 {values->data()}, list.null_count()));
}

/// A null list has no values, but a null fixed-size list has as many as any other.
inline ArrayPtr convert_to_fixed_size(const ArrayPtr& array, const TypePtr& type) {
  const std::int64_t size = as<arrow::FixedSizeListType>(*type).list_size();
  const auto plain = convert(array, arrow::list(type->field(0)));
  const auto& list = as<arrow::ListArray>(*plain);
  bool is_regular = true;
  for (std::int64_t row = 0; row < list.length(); ++row) {
    if (list.value_offset(row) == row * size && list.value_length(row) == size) continue;
    if (list.IsValid(row) && list.value_length(row) != size)
      fail("expected lists of ", size, " values but found one of ", list.value_length(row));
    is_regular = false;
  }
  auto values = list.values();
  if (!is_regular) {
    arrow::Int64Builder positions;
    for (std::int64_t row = 0; row < list.length(); ++row) {
      for (std::int64_t i = 0; i < size; ++i)
        check(list.IsNull(row) ? positions.AppendNull() : positions.Append(list.value_offset(row) + i));
    }
    values = take(values, *unwrap(positions.Finish()));
  }
  return arrow::MakeArray(arrow::ArrayData::Make(type, list.length(), {validity_at_zero(list)},
                                                 {values->data()}, list.null_count()));
}

}  // namespace detail

inline std::shared_ptr<arrow::Array> convert(const std::shared_ptr<arrow::Array>& array,
                                             const std::shared_ptr<arrow::DataType>& type) {
  using arrow::Type;
  using detail::as;
  const auto id = array->type_id();
  if (array->type()->Equals(type) && !detail::has_offset(*array->data())) return array;
  if (id == Type::NA) return unwrap(arrow::MakeArrayOfNull(type, array->length()));
  if (id == Type::EXTENSION) return convert(as<arrow::ExtensionArray>(*array).storage(), type);
  if (id == Type::RUN_END_ENCODED) return detail::expand_runs(as<arrow::RunEndEncodedArray>(*array), type);
  if (id == Type::DICTIONARY) {
    const auto& encoded = as<arrow::DictionaryArray>(*array);
    return detail::take(convert(encoded.dictionary(), type), *encoded.indices());
  }
  if (id == Type::STRUCT && type->id() == id)
    return detail::convert_struct(as<arrow::StructArray>(*array), type, true);
  if ((id == Type::MAP || id == Type::LIST) && type->id() == id)
    return detail::convert_list(as<arrow::ListArray>(*array), type);
  if (type->id() == Type::FIXED_SIZE_LIST && (arrow::is_list(id) || arrow::is_list_view(id)))
    return detail::convert_to_fixed_size(array, type);
  if (type->id() == Type::LIST) {
    switch (id) {
      case Type::LARGE_LIST: return detail::convert_list(as<arrow::LargeListArray>(*array), type);
      case Type::LIST_VIEW: return detail::convert_list(as<arrow::ListViewArray>(*array), type);
      case Type::LARGE_LIST_VIEW: return detail::convert_list(as<arrow::LargeListViewArray>(*array), type);
      case Type::FIXED_SIZE_LIST: return detail::convert_list(as<arrow::FixedSizeListArray>(*array), type);
      default: break;
    }
  }
  const auto plain = detail::widen(array, type);
  return plain->offset() == 0 ? plain : unwrap(arrow::Concatenate({plain}));
}

}  // namespace nativesource

// How Arrow types become the types of the contract. docs/cpp.md has the table.
#pragma once

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include <memory>
#include <string>

#include "nativesource/error.h"

namespace nativesource {

/// How many lists, maps and structs may enclose a value.
inline constexpr int max_nesting = 30;

/// The key of the field metadata that holds a string's collation, such as `UTF8_LCASE`.
inline constexpr const char* collation_key = "nativesource.collation";
/// The keys that hold an interval's largest and smallest unit: `year` or `month` for a year-month
/// interval, and `day`, `hour`, `minute` or `second` for a duration.
inline constexpr const char* start_field_key = "nativesource.interval.start";
inline constexpr const char* end_field_key = "nativesource.interval.end";

namespace detail {

using TypePtr = std::shared_ptr<arrow::DataType>;
using FieldPtr = std::shared_ptr<arrow::Field>;

template <class T, class From>
const T& as(const From& value) {
  return static_cast<const T&>(value);
}

inline std::string metadata(const arrow::Field& field, const char* key) {
  const int index = field.metadata() ? field.metadata()->FindKey(key) : -1;
  return index < 0 ? "" : field.metadata()->value(index);
}

inline void check_nesting(int depth) {
  if (depth > max_nesting) fail("the type nests more than ", max_nesting, " levels deep");
}

inline bool has_zone(const arrow::DataType& timestamp) {
  return !as<arrow::TimestampType>(timestamp).timezone().empty();
}

inline TypePtr declared_type(const TypePtr& type, int depth);

inline FieldPtr declared_field(const FieldPtr& field, int depth) {
  if (metadata(*field, "ARROW:extension:name").ends_with("parquet.variant")) return nullptr;
  const auto type = declared_type(field->type(), depth);
  return type ? field->WithType(type) : nullptr;
}

inline TypePtr declared_type(const TypePtr& type, int depth) {
  using arrow::Type;
  check_nesting(depth);
  switch (type->id()) {
    case Type::NA:
    case Type::BOOL:
    case Type::INT8:
    case Type::INT16:
    case Type::INT32:
    case Type::INT64:
    case Type::FLOAT:
    case Type::DOUBLE:
    case Type::INTERVAL_MONTHS: return type;
    case Type::UINT8: return arrow::int16();
    case Type::UINT16: return arrow::int32();
    case Type::UINT32: return arrow::int64();
    case Type::UINT64: return arrow::decimal128(20, 0);
    case Type::HALF_FLOAT: return arrow::float32();
    case Type::DECIMAL32:
    case Type::DECIMAL64:
    case Type::DECIMAL128:
    case Type::DECIMAL256: {
      const auto& decimal = as<arrow::DecimalType>(*type);
      const int scale = std::max(decimal.scale(), 0);
      const auto precision =
          std::max(std::int64_t{decimal.precision()} - decimal.scale(), std::int64_t{0}) + scale;
      return precision <= 38 ? arrow::decimal128(static_cast<int>(precision), scale) : nullptr;
    }
    case Type::STRING:
    case Type::LARGE_STRING:
    case Type::STRING_VIEW: return arrow::utf8();
    case Type::BINARY:
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY: return arrow::binary();
    case Type::DATE32:
    case Type::DATE64: return arrow::date32();
    case Type::TIMESTAMP: return arrow::timestamp(arrow::TimeUnit::MICRO, has_zone(*type) ? "UTC" : "");
    case Type::DURATION: return arrow::duration(arrow::TimeUnit::MICRO);
    case Type::INTERVAL_DAY_TIME:
    case Type::INTERVAL_MONTH_DAY_NANO: return arrow::month_day_nano_interval();
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW:
    case Type::FIXED_SIZE_LIST: {
      const auto element = declared_field(type->field(0), depth + 1);
      return element ? arrow::list(element) : nullptr;
    }
    case Type::MAP: {
      const auto key = declared_field(as<arrow::MapType>(*type).key_field(), depth + 1);
      const auto value = declared_field(as<arrow::MapType>(*type).item_field(), depth + 1);
      return key && value ? std::make_shared<arrow::MapType>(key, value) : nullptr;
    }
    case Type::STRUCT: {
      arrow::FieldVector fields;
      for (const auto& field : type->fields()) {
        fields.push_back(declared_field(field, depth + 1));
        if (!fields.back()) return nullptr;
      }
      return arrow::struct_(fields);
    }
    case Type::DICTIONARY: return declared_type(as<arrow::DictionaryType>(*type).value_type(), depth);
    case Type::RUN_END_ENCODED: return declared_type(as<arrow::RunEndEncodedType>(*type).value_type(), depth);
    case Type::EXTENSION: {
      const auto& extension = as<arrow::ExtensionType>(*type);
      return extension.extension_name().ends_with("parquet.variant")
                 ? nullptr
                 : declared_type(extension.storage_type(), depth);
    }
    default: return nullptr;
  }
}

}  // namespace detail

/// The plain Arrow type that the host sees for `type`, or null if the contract has none.
inline std::shared_ptr<arrow::DataType> declared_type(const std::shared_ptr<arrow::DataType>& type) {
  return detail::declared_type(type, 0);
}

}  // namespace nativesource

// How Arrow types become the types that a host sees. docs/cpp.md has the table.
#pragma once

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <arrow/util/utf8.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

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
/// The keys that make a field's type the storage of an extension type, such as `arrow.uuid`.
inline constexpr const char* extension_name_key = "ARROW:extension:name";
inline constexpr const char* extension_metadata_key = "ARROW:extension:metadata";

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

/// The types that a host has: those of version 1, or with the extension, Arrow's.
enum class Types : std::uint8_t { Basic, Arrow };

/// The type of the values of a dictionary or of runs, and any other type as it is.
inline const TypePtr& value_type(const TypePtr& type) {
  switch (type->id()) {
    case arrow::Type::DICTIONARY: return as<arrow::DictionaryType>(*type).value_type();
    case arrow::Type::RUN_END_ENCODED: return as<arrow::RunEndEncodedType>(*type).value_type();
    default: return type;
  }
}

inline bool is_utf8(std::string_view text) {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(text);
}

/// A field's metadata with the keys of its extension type. A message holds only UTF-8, so other entries
/// are left out, and an extension that is described in other bytes is only its storage.
inline std::shared_ptr<const arrow::KeyValueMetadata> plain_metadata(const arrow::Field& field) {
  std::map<std::string, std::string> entries;
  if (field.metadata()) {
    for (auto& entry : field.metadata()->sorted_pairs()) entries.insert(std::move(entry));
  }
  if (const auto& values = *value_type(field.type()); values.id() == arrow::Type::EXTENSION) {
    entries[extension_name_key] = as<arrow::ExtensionType>(values).extension_name();
    entries[extension_metadata_key] = as<arrow::ExtensionType>(values).Serialize();
  }
  const auto described = entries.find(extension_metadata_key);
  if (described != entries.end() && !is_utf8(described->second)) entries.erase(extension_name_key);
  const auto kept = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : entries) {
    if (is_utf8(key) && is_utf8(value)) kept->Append(key, value);
  }
  return kept->size() == 0 ? nullptr : kept;
}

inline bool is_variant(std::string_view extension) { return extension.ends_with("parquet.variant"); }

/// The type without its encoding, as a host with these types sees it, or null if it has none.
inline TypePtr host_type(const TypePtr& type, Types types, int depth);

inline FieldPtr host_field(const FieldPtr& field, Types types, int depth) {
  if (types == Types::Basic && is_variant(metadata(*field, extension_name_key))) return nullptr;
  const auto type = host_type(field->type(), types, depth);
  if (!type) return nullptr;
  return arrow::field(field->name(), type, field->nullable(),
                      types == Types::Basic ? field->metadata() : plain_metadata(*field));
}

inline TypePtr host_decimal(const arrow::DecimalType& decimal, Types types) {
  const int scale = std::max(decimal.scale(), 0);
  const auto precision =
      std::max(std::int64_t{decimal.precision()} - decimal.scale(), std::int64_t{0}) + scale;
  if (precision <= 38) return arrow::decimal128(static_cast<int>(precision), scale);
  return types == Types::Arrow && precision <= 76 ? arrow::decimal256(static_cast<int>(precision), scale)
                                                  : nullptr;
}

inline TypePtr host_type(const TypePtr& type, Types types, int depth) {
  using arrow::Type;
  check_nesting(depth);
  const auto kept_or = [&](const TypePtr& basic) { return types == Types::Arrow ? type : basic; };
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
    case Type::HALF_FLOAT: return kept_or(arrow::float32());
    case Type::DECIMAL32:
    case Type::DECIMAL64:
    case Type::DECIMAL128:
    case Type::DECIMAL256: return host_decimal(as<arrow::DecimalType>(*type), types);
    case Type::STRING:
    case Type::LARGE_STRING:
    case Type::STRING_VIEW: return arrow::utf8();
    case Type::BINARY:
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW: return arrow::binary();
    case Type::FIXED_SIZE_BINARY: return kept_or(arrow::binary());
    case Type::DATE32:
    case Type::DATE64: return arrow::date32();
    case Type::TIME32:
    case Type::TIME64: return kept_or(nullptr);
    case Type::TIMESTAMP:
      return kept_or(arrow::timestamp(arrow::TimeUnit::MICRO, has_zone(*type) ? "UTC" : ""));
    case Type::DURATION: return kept_or(arrow::duration(arrow::TimeUnit::MICRO));
    case Type::INTERVAL_DAY_TIME:
    case Type::INTERVAL_MONTH_DAY_NANO: return arrow::month_day_nano_interval();
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW:
    case Type::FIXED_SIZE_LIST: {
      const auto element = host_field(type->field(0), types, depth + 1);
      if (!element) return nullptr;
      return type->id() == Type::FIXED_SIZE_LIST && types == Types::Arrow
                 ? arrow::fixed_size_list(element, as<arrow::FixedSizeListType>(*type).list_size())
                 : arrow::list(element);
    }
    case Type::MAP: {
      const auto key = host_field(as<arrow::MapType>(*type).key_field(), types, depth + 1);
      const auto value = host_field(as<arrow::MapType>(*type).item_field(), types, depth + 1);
      return key && value ? std::make_shared<arrow::MapType>(key, value) : nullptr;
    }
    case Type::STRUCT: {
      arrow::FieldVector fields;
      for (const auto& field : type->fields()) {
        fields.push_back(host_field(field, types, depth + 1));
        if (!fields.back()) return nullptr;
      }
      return arrow::struct_(fields);
    }
    case Type::DICTIONARY:
    case Type::RUN_END_ENCODED: return host_type(value_type(type), types, depth);
    case Type::EXTENSION: {
      const auto& extension = as<arrow::ExtensionType>(*type);
      if (types == Types::Basic && is_variant(extension.extension_name())) return nullptr;
      return host_type(extension.storage_type(), types, depth);
    }
    default: return nullptr;
  }
}

}  // namespace detail

/// The basic form of `type`, which every host has, or null if there is none.
inline std::shared_ptr<arrow::DataType> declared_type(const std::shared_ptr<arrow::DataType>& type) {
  return detail::host_type(type, detail::Types::Basic, 0);
}

/// The field as a host with Arrow's types asks a source with `arrow_types` for it, or null if no host
/// can. It has no encoding, and an extension type is its storage with the extension's keys.
inline std::shared_ptr<arrow::Field> plain_field(const std::shared_ptr<arrow::Field>& field) {
  return detail::host_field(field, detail::Types::Arrow, 0);
}

}  // namespace nativesource

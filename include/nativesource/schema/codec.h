// Arrow schemas as StructType messages, and back.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "nativesource/schema/declared.h"
#include "nativesource/wire/fields.h"
#include "nativesource/wire/protobuf.h"

namespace nativesource::detail {

using Units = std::span<const std::string_view>;
inline constexpr std::array<std::string_view, 2> year_month_units{"year", "month"};
inline constexpr std::array<std::string_view, 4> day_time_units{"day", "hour", "minute", "second"};

inline wire::Builder encode_interval(const arrow::Field& field, Units units) {
  const auto position = [&](const char* key, std::string_view fallback) {
    const auto name = metadata(field, key);
    const auto found = std::ranges::find(units, name.empty() ? fallback : name);
    if (found == units.end()) fail("'", name, "' is not a unit of this interval type");
    return found - units.begin();
  };
  return wire::Builder()
      .integer(wire::IntervalType::StartField, position(start_field_key, units.front()))
      .integer(wire::IntervalType::EndField, position(end_field_key, units.back()));
}

inline wire::Builder encode_fields(const arrow::FieldVector& fields);

/// `field` has a declared type.
inline wire::Builder encode_type(const arrow::Field& field) {
  using arrow::Type;
  using wire::Builder;
  using wire::Kind;
  const auto& type = *field.type();
  const auto kind = [](int number, const Builder& details = {}) {
    return Builder().message(number, details);
  };
  switch (type.id()) {
    case Type::NA: return kind(Kind::Null);
    case Type::BOOL: return kind(Kind::Boolean);
    case Type::INT8: return kind(Kind::Byte);
    case Type::INT16: return kind(Kind::Short);
    case Type::INT32: return kind(Kind::Integer);
    case Type::INT64: return kind(Kind::Long);
    case Type::FLOAT: return kind(Kind::Float);
    case Type::DOUBLE: return kind(Kind::Double);
    case Type::DECIMAL128:
      return kind(Kind::Decimal,
                  Builder()
                      .integer(wire::DecimalType::Precision, as<arrow::DecimalType>(type).precision())
                      .integer(wire::DecimalType::Scale, as<arrow::DecimalType>(type).scale()));
    case Type::STRING:
      return kind(Kind::String, Builder().bytes(wire::only_field, metadata(field, collation_key)));
    case Type::BINARY: return kind(Kind::Binary);
    case Type::DATE32: return kind(Kind::Date);
    case Type::TIMESTAMP: return kind(has_zone(type) ? Kind::Timestamp : Kind::TimestampNtz);
    case Type::INTERVAL_MONTHS:
      return kind(Kind::YearMonthInterval, encode_interval(field, year_month_units));
    case Type::DURATION: return kind(Kind::DayTimeInterval, encode_interval(field, day_time_units));
    case Type::INTERVAL_MONTH_DAY_NANO: return kind(Kind::CalendarInterval);
    case Type::LIST:
      return kind(Kind::Array, Builder()
                                   .message(wire::ArrayType::ElementType, encode_type(*type.field(0)))
                                   .boolean(wire::ArrayType::ContainsNull, type.field(0)->nullable()));
    case Type::MAP: {
      const auto& map = as<arrow::MapType>(type);
      return kind(Kind::Map, Builder()
                                 .message(wire::MapType::KeyType, encode_type(*map.key_field()))
                                 .message(wire::MapType::ValueType, encode_type(*map.item_field()))
                                 .boolean(wire::MapType::ValueContainsNull, map.item_field()->nullable()));
    }
    default: return kind(Kind::Struct, encode_fields(type.fields()));
  }
}

/// A field of an unsupported type gets no kind.
inline wire::Builder encode_fields(const arrow::FieldVector& fields) {
  wire::Builder message;
  for (const auto& field : fields) {
    const auto type = with_context("column '" + field->name() + "'", [&] {
      const auto declared = host_field(field, Types::Basic, 0);
      return declared ? encode_type(*declared) : wire::Builder();
    });
    message.message(wire::only_field, wire::Builder()
                                          .bytes(wire::StructField::Name, field->name())
                                          .message(wire::StructField::DataType, type)
                                          .boolean(wire::StructField::Nullable, field->nullable()));
  }
  return message;
}

inline std::shared_ptr<arrow::KeyValueMetadata> decode_interval(const wire::Message& interval, Units units) {
  const auto name = [&](int number) {
    const auto position = static_cast<std::size_t>(interval.int32(number));
    if (position >= units.size()) fail("an interval has the unknown field ", interval.int32(number));
    return std::string(units[position]);
  };
  return arrow::key_value_metadata({start_field_key, end_field_key}, {name(wire::IntervalType::StartField),
                                                                      name(wire::IntervalType::EndField)});
}

inline arrow::FieldVector decode_fields(const wire::Message& message, int depth);

inline FieldPtr decode_field(const std::string& name, const wire::Message& type, bool nullable, int depth) {
  using wire::Kind;
  check_nesting(depth);
  const int kind = type.one_of(Kind::Null, Kind::Struct);
  const auto details = type.message(kind);
  const auto field = [&](const TypePtr& arrow_type) { return arrow::field(name, arrow_type, nullable); };
  switch (kind) {
    case Kind::Null: return field(arrow::null());
    case Kind::Boolean: return field(arrow::boolean());
    case Kind::Byte: return field(arrow::int8());
    case Kind::Short: return field(arrow::int16());
    case Kind::Integer: return field(arrow::int32());
    case Kind::Long: return field(arrow::int64());
    case Kind::Float: return field(arrow::float32());
    case Kind::Double: return field(arrow::float64());
    case Kind::Decimal:
      return field(unwrap(arrow::Decimal128Type::Make(details.int32(wire::DecimalType::Precision),
                                                      details.int32(wire::DecimalType::Scale))));
    case Kind::String: {
      const std::string collation(details.bytes(wire::only_field));
      if (collation.empty() || collation == "UTF8_BINARY") return field(arrow::utf8());
      return field(arrow::utf8())->WithMetadata(arrow::key_value_metadata({collation_key}, {collation}));
    }
    case Kind::Binary: return field(arrow::binary());
    case Kind::Date: return field(arrow::date32());
    case Kind::Timestamp: return field(arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"));
    case Kind::TimestampNtz: return field(arrow::timestamp(arrow::TimeUnit::MICRO));
    case Kind::YearMonthInterval:
      return field(arrow::month_interval())->WithMetadata(decode_interval(details, year_month_units));
    case Kind::DayTimeInterval:
      return field(arrow::duration(arrow::TimeUnit::MICRO))
          ->WithMetadata(decode_interval(details, day_time_units));
    case Kind::CalendarInterval: return field(arrow::month_day_nano_interval());
    case Kind::Array:
      return field(arrow::list(decode_field("element", details.message(wire::ArrayType::ElementType),
                                            details.boolean(wire::ArrayType::ContainsNull), depth + 1)));
    case Kind::Map:
      return field(std::make_shared<arrow::MapType>(
          decode_field("key", details.message(wire::MapType::KeyType), false, depth + 1),
          decode_field("value", details.message(wire::MapType::ValueType),
                       details.boolean(wire::MapType::ValueContainsNull), depth + 1)));
    case Kind::Struct: return field(arrow::struct_(decode_fields(details, depth + 1)));
    default: fail("the type of '", name, "' is not supported");
  }
}

inline arrow::FieldVector decode_fields(const wire::Message& message, int depth) {
  arrow::FieldVector fields;
  for (const auto bytes : message.repeated_bytes(wire::only_field)) {
    const wire::Message field(bytes);
    fields.push_back(decode_field(std::string(field.bytes(wire::StructField::Name)),
                                  field.message(wire::StructField::DataType),
                                  field.boolean(wire::StructField::Nullable), depth));
  }
  return fields;
}

inline std::shared_ptr<arrow::Schema> decode_schema(std::string_view bytes) {
  return arrow::schema(decode_fields(wire::Message(bytes), 0));
}

}  // namespace nativesource::detail

// Writing a value as the JSON of a predicate's literal.
#pragma once

#include <arrow/util/base64.h>
#include <arrow/util/string.h>

#include <nlohmann/json.hpp>

#include "nativesource/predicate/keys.h"
#include "nativesource/predicate/units.h"
#include "nativesource/text.h"

namespace nativesource::detail {

/// Arrow's own text of a small decimal has an exponent.
inline std::string plain_decimal(const arrow::Decimal128& value, std::size_t scale) {
  auto digits = arrow::Decimal128(arrow::Decimal128::Abs(value)).ToIntegerString();
  if (digits.size() <= scale) digits = std::string(scale + 1 - digits.size(), '0').append(digits);
  if (scale != 0) digits.insert(digits.size() - scale, 1, '.');
  return concatenate(value.IsNegative() ? "-" : "", digits);
}

inline std::string uuid_text(std::string_view bytes) {
  auto text = lower_case(arrow::HexEncode(bytes));
  for (const int at : {8, 13, 18, 23}) text.insert(at, 1, '-');
  return text;
}

inline std::string temporal_name(const arrow::DataType& type) {
  const int digits = std::array{0, 3, 6, 9}.at(unit_of(type).value());
  if (type.id() != arrow::Type::TIMESTAMP) return concatenate("time(", digits, ")");
  const char* name = has_zone(type) ? "timestamp" : "timestamp_ntz";
  return digits == 6 ? name : concatenate(name, "(", digits, ")");
}

/// The plain type of the literals that stand for the values of a plain field.
inline TypePtr literal_type(const arrow::Field& field) {
  const auto id = field.type()->id();
  const bool is_uuid =
      metadata(field, extension_name_key) == "arrow.uuid" && field.type()->byte_width() == 16;
  const bool is_basic = id == arrow::Type::HALF_FLOAT || (id == arrow::Type::FIXED_SIZE_BINARY && !is_uuid);
  return is_basic ? declared_type(field.type()) : field.type();
}

/// The first value of an array of a `literal_type`. It is not null.
inline std::string literal_json(const arrow::Array& array) {
  using arrow::Type;
  const auto node = [](const std::string& type, const nlohmann::json& value) {
    if (value.is_number_float() && !std::isfinite(value.get<double>()))
      fail("a literal cannot be NaN or infinite");
    // A host reads the keys in this order, and an object of nlohmann's would sort them.
    return concatenate(R"({"type":"literal","dataType":")", type, R"(","value":)",
                       value.dump(-1, ' ', /*ensure_ascii=*/true), "}");
  };
  const auto integer = [&] { return keys_of<std::int64_t>(array).front(); };
  switch (array.type_id()) {
    case Type::BOOL: return node("boolean", integer() != 0);
    case Type::INT8: return node("tinyint", integer());
    case Type::INT16: return node("smallint", integer());
    case Type::INT32: return node("int", integer());
    case Type::INT64: return node("bigint", integer());
    case Type::DATE32: return node("date", integer());
    case Type::TIME32:
    case Type::TIME64:
    case Type::TIMESTAMP: return node(temporal_name(*array.type()), integer());
    case Type::FLOAT: return node("float", as<arrow::FloatArray>(array).Value(0));
    case Type::DOUBLE: return node("double", as<arrow::DoubleArray>(array).Value(0));
    case Type::STRING: return node("string", as<arrow::StringArray>(array).GetString(0));
    case Type::BINARY:
      return node("binary", arrow::util::base64_encode(as<arrow::BinaryArray>(array).GetView(0)));
    case Type::DECIMAL128: {
      const auto& type = as<arrow::DecimalType>(*array.type());
      return node(concatenate("decimal(", type.precision(), ",", type.scale(), ")"),
                  plain_decimal(keys_of<arrow::Decimal128>(array).front(), type.scale()));
    }
    case Type::FIXED_SIZE_BINARY:
      return node("uuid", uuid_text(as<arrow::FixedSizeBinaryArray>(array).GetView(0)));
    default: fail("a value of ", *array.type(), " cannot be a literal");
  }
}

}  // namespace nativesource::detail

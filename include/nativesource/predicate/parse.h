// Reading the JSON of a predicate.
#pragma once

#include <arrow/scalar.h>
#include <arrow/type.h>
#include <arrow/util/decimal.h>

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "nativesource/error.h"
#include "nativesource/predicate/expression.h"

namespace nativesource {
namespace detail {

inline constexpr int max_predicate_depth = 128;

template <class Integer>
Integer exact_integer(const nlohmann::json& value) {
  const bool fits = value.is_number_unsigned()
                        ? std::in_range<Integer>(value.get<std::uint64_t>())
                        : value.is_number_integer() && std::in_range<Integer>(value.get<std::int64_t>());
  if (!fits) fail("expected an integer of ", sizeof(Integer) * 8, " bits");
  return value.get<Integer>();
}

inline double parse_double(const nlohmann::json& value) {
  if (!value.is_number()) fail("expected a number");
  return value.get<double>();
}

/// Goes back through the digits, because rounding to a double and then to a float can miss by one.
inline float parse_float(const nlohmann::json& value) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), parse_double(value)).ptr;
  float number = 0;
  if (std::from_chars(digits.data(), end, number).ec != std::errc()) fail("the number is not a float");
  return number;
}

inline std::string parse_base64(std::string_view text) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  if (text.size() % 4 != 0) fail("expected padded base64");
  for (int i = 0; i < 2 && text.ends_with('='); ++i) text.remove_suffix(1);
  std::string bytes;
  std::size_t bits = 0;
  int count = 0;
  for (const char letter : text) {
    const auto digit = alphabet.find(letter);
    if (digit == std::string_view::npos) fail("expected padded base64");
    bits = bits << 6 | digit;
    count += 6;
    if (count >= 8) {
      count -= 8;
      bytes += static_cast<char>(bits >> count);
    }
  }
  return bytes;
}

/// `parameters` is the `10,2)` of `decimal(10,2)`.
inline std::shared_ptr<arrow::Scalar> parse_decimal(const std::string& parameters, const std::string& text) {
  std::istringstream numbers(parameters);
  int precision = 0;
  int scale = -1;
  char comma = 0;
  numbers >> precision >> comma >> scale;
  if (parameters != concatenate(precision, ",", scale, ")") || scale < 0 || scale > precision)
    fail("expected decimal(precision,scale)");
  const auto type = unwrap(arrow::Decimal128Type::Make(precision, scale));
  arrow::Decimal128 value;
  int found_precision = 0;
  int found_scale = 0;
  if (text.find_first_of("eE") != std::string::npos) fail("expected a plain decimal");
  check(arrow::Decimal128::FromString(text, &value, &found_precision, &found_scale));
  if (found_precision > 38 || found_scale > 38) fail("the decimal has more than 38 digits");
  value = unwrap(value.Rescale(found_scale, scale));
  if (!value.FitsInPrecision(precision)) fail("the decimal does not fit its type");
  return std::make_shared<arrow::Decimal128Scalar>(value, type);
}

/// `type` is a name such as `time(6)`. Null if it is not that of a time or a timestamp with a unit.
inline std::shared_ptr<arrow::Scalar> parse_temporal(const std::string& type, const nlohmann::json& value) {
  using enum arrow::TimeUnit::type;
  for (const auto& [digits, unit] :
       {std::pair{"(0)", SECOND}, {"(3)", MILLI}, {"(6)", MICRO}, {"(9)", NANO}}) {
    if (!type.ends_with(digits)) continue;
    const auto name = type.substr(0, type.rfind('('));
    if (name == "timestamp" || name == "timestamp_ntz") {
      return std::make_shared<arrow::TimestampScalar>(exact_integer<std::int64_t>(value), unit,
                                                      name == "timestamp" ? "UTC" : "");
    }
    if (name != "time") break;
    if (unit < MICRO) return std::make_shared<arrow::Time32Scalar>(exact_integer<std::int32_t>(value), unit);
    return std::make_shared<arrow::Time64Scalar>(exact_integer<std::int64_t>(value), unit);
  }
  return nullptr;
}

inline std::shared_ptr<arrow::Scalar> parse_uuid(std::string_view text) {
  constexpr std::string_view layout = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  if (text.size() != layout.size()) fail("expected a UUID of the form ", layout);
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); at += 2) {
    const bool is_separated = layout[at] != '-' || text[at++] == '-';
    const char* end = text.data() + at + 2;
    std::uint8_t byte = 0;
    if (!is_separated || std::from_chars(end - 2, end, byte, 16).ptr != end)
      fail("expected a UUID of the form ", layout);
    bytes += static_cast<char>(byte);
  }
  return std::make_shared<arrow::FixedSizeBinaryScalar>(std::move(bytes));
}

inline std::shared_ptr<arrow::Scalar> parse_literal(const std::string& type, const nlohmann::json& value) {
  if (value.is_null()) return std::make_shared<arrow::NullScalar>();
  if (type == "boolean") return arrow::MakeScalar(value.get<bool>());
  if (type == "tinyint") return arrow::MakeScalar(exact_integer<std::int8_t>(value));
  if (type == "smallint") return arrow::MakeScalar(exact_integer<std::int16_t>(value));
  if (type == "int") return arrow::MakeScalar(exact_integer<std::int32_t>(value));
  if (type == "bigint") return arrow::MakeScalar(exact_integer<std::int64_t>(value));
  if (type == "float") return arrow::MakeScalar(parse_float(value));
  if (type == "double") return arrow::MakeScalar(parse_double(value));
  if (type == "string") return arrow::MakeScalar(value.get<std::string>());
  if (type == "binary") return std::make_shared<arrow::BinaryScalar>(parse_base64(value.get<std::string>()));
  if (type == "date") return std::make_shared<arrow::Date32Scalar>(exact_integer<std::int32_t>(value));
  if (type == "timestamp" || type == "timestamp_ntz") return parse_temporal(type + "(6)", value);
  if (auto temporal = parse_temporal(type, value)) return temporal;
  if (type == "uuid") return parse_uuid(value.get<std::string>());
  constexpr std::string_view decimal = "decimal(";
  if (type.starts_with(decimal)) return parse_decimal(type.substr(decimal.size()), value.get<std::string>());
  fail("unknown literal type '", type, "'");
}

inline Operator parse_function(std::string_view name, std::size_t children) {
  using enum Operator;
  static constexpr auto functions =
      std::to_array<std::pair<std::string_view, Operator>>({{"=", Equal},
                                                            {"<>", NotEqual},
                                                            {"<=>", NullSafeEqual},
                                                            {"<", Less},
                                                            {"<=", LessOrEqual},
                                                            {">", Greater},
                                                            {">=", GreaterOrEqual},
                                                            {"STARTS_WITH", StartsWith},
                                                            {"ENDS_WITH", EndsWith},
                                                            {"CONTAINS", Contains},
                                                            {"AND", And},
                                                            {"OR", Or},
                                                            {"IN", In},
                                                            {"IS_NULL", IsNull},
                                                            {"IS_NOT_NULL", IsNotNull},
                                                            {"NOT", Not}});
  for (const auto& [known, op] : functions) {
    if (known != name) continue;
    const bool is_unary = op == IsNull || op == IsNotNull || op == Not;
    if (op == In ? children == 0 : children != (is_unary ? 1U : 2U))
      fail(name, " cannot have ", children, " children");
    return op;
  }
  fail("unknown function '", name, "'");
}

inline Expression parse_node(const nlohmann::json& json, int depth) {
  if (depth > max_predicate_depth) fail("the predicate is more than ", max_predicate_depth, " levels deep");
  const auto type = json.at("type").get<std::string>();
  Expression node;
  if (type == "column") {
    node.op = Operator::Column;
    json.at("name").get_to(node.column);
    if (node.column.empty()) fail("a column has no name");
  } else if (type == "literal") {
    node.literal = parse_literal(json.at("dataType").get<std::string>(), json.at("value"));
  } else if (type == "function") {
    const auto& children = json.at("children").get_ref<const nlohmann::json::array_t&>();
    node.op = parse_function(json.at("name").get<std::string>(), children.size());
    for (const auto& child : children) node.children.push_back(parse_node(child, depth + 1));
  } else {
    fail("unknown node type '", type, "'");
  }
  return node;
}

}  // namespace detail

/// Reads a predicate in the format of docs/contract.md, or throws.
inline Expression parse_predicate(std::string_view json) {
  return detail::parse_node(nlohmann::json::parse(json), 1);
}

}  // namespace nativesource

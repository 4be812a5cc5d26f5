#include <fstream>

#include "host.h"

namespace predicates {

std::string matches(const arrow::RecordBatch& batch, const std::string& json) {
  const auto wanted = ns::Filter({ns::parse_predicate(json)}, *batch.schema()).evaluate(batch);
  std::string flags;
  for (std::int64_t row = 0; row < wanted->length(); ++row) flags += wanted->Value(row) ? '1' : '0';
  return flags;
}

std::string matches(const std::shared_ptr<arrow::Array>& column, const std::string& json) {
  return matches(*batch_of(column), json);
}

/// A value of compatibility/predicates/cases.json. Unlike a literal, it can be NaN or infinite.
std::shared_ptr<arrow::Scalar> case_value(const std::string& type, const nlohmann::json& value) {
  if (value.is_string() && type == "float") return arrow::MakeScalar(std::stof(value.get<std::string>()));
  if (value.is_string() && type == "double") return arrow::MakeScalar(std::stod(value.get<std::string>()));
  return ns::detail::parse_literal(type, value);
}

/// The first value of a column is never null, so it gives the type.
std::shared_ptr<arrow::Array> case_leaf(const std::string& type, const nlohmann::json& values) {
  const auto builder = ns::unwrap(arrow::MakeBuilder(case_value(type, values.at(0))->type));
  for (const auto& value : values)
    ns::check(value.is_null() ? builder->AppendNull() : builder->AppendScalar(*case_value(type, value)));
  return ns::unwrap(builder->Finish());
}

std::shared_ptr<arrow::Array> case_struct(const nlohmann::json& columns,
                                          const std::shared_ptr<arrow::Buffer>& validity) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& column : columns) {
    const auto type = column.at("dataType").get<std::string>();
    auto values = case_leaf(type == "struct" ? "boolean" : type, column.at("values"));
    if (type == "struct") values = case_struct(column.at("fields"), values->null_bitmap());
    if (column.contains("zone"))
      values =
          ns::convert(values, arrow::timestamp(*ns::detail::unit_of(*values->type()), column.at("zone")));
    const auto field = arrow::field(column.at("name"), values->type());
    const auto name = column.value("extension", type == "uuid" ? "arrow.uuid" : "");
    fields.push_back(name.empty() ? field : extension(field, name));
    arrays.push_back(values);
  }
  return ns::unwrap(arrow::StructArray::Make(arrays, fields, validity));
}

void expect_agreement(const std::string& file) {
  const auto data = nlohmann::json::parse(std::ifstream(REPOSITORY "/compatibility/predicates/" + file));
  const auto batch =
      ns::unwrap(arrow::RecordBatch::FromStructArray(case_struct(data.at("columns"), nullptr)));
  ASSERT_FALSE(data.at("cases").empty());
  for (const auto& test : data.at("cases")) {
    const auto json = test.at("predicate").dump();
    const auto where = [&](char letter) {
      auto flags = test.at("truth").get<std::string>();
      for (char& flag : flags) flag = flag == letter ? '1' : '0';
      return flags;
    };
    EXPECT_EQ(matches(*batch, json), where('T')) << json;
    EXPECT_EQ(matches(*batch, R"({"type":"function","name":"NOT","children":[)" + json + "]}"), where('F'))
        << json;
  }
}

TEST(Filter, AgreesWithTheOtherEvaluators) { expect_agreement("cases.json"); }

TEST(Filter, AgreesWithThemOnArrowsTypes) { expect_agreement("arrow-types.json"); }

TEST(Filter, AgreesWithSparksCases) {
  std::ifstream file(REPOSITORY "/../shared/data/predicate-cases.json");
  if (!file) GTEST_SKIP() << "the public test files are not here";
  const auto data = nlohmann::json::parse(file);
  auto rows = data["rows"].dump();
  for (const std::string word : {"NaN", "Infinity", "-Infinity"})
    rows.replace(rows.find('"' + word + '"'), word.size() + 2, word);
  const auto type = arrow::struct_(
      {{"id", arrow::int32()}, {"i", arrow::int32()}, {"d", arrow::float64()}, {"s", arrow::utf8_view()}});
  const auto batch = ns::unwrap(arrow::RecordBatch::FromStructArray(array(type, rows)));
  ASSERT_EQ(data["cases"].size(), 28U);
  for (const auto& test : data["cases"]) {
    std::vector<ns::Expression> parsed;
    for (const auto& json : test["predicates"]) parsed.push_back(ns::parse_predicate(json.dump()));
    const auto kept = ns::Filter(parsed, *batch->schema()).apply(*batch)->column(0);
    EXPECT_TRUE(kept->Equals(array(arrow::int32(), test["rows"].dump()))) << test["sql"];
  }
}

TEST(Filter, ComparesEveryKindOfLiteral) {
  const auto decimals = array(arrow::decimal128(5, 2), R"(["-1.50","2.00",null])");
  EXPECT_EQ(matches(decimals, predicate("<", "c", "decimal(4,3)", "-1.499")), "100");
  EXPECT_EQ(matches(decimals, predicate("IN", "c", "int", 2)), "010");
  EXPECT_EQ(matches(decimals, predicate("<=>", "c", "int", nullptr)), "001");
  EXPECT_EQ(matches(array(arrow::float64(), "[NaN,-0.0,-1]"), predicate(">=", "c", "double", 0.0)), "110");
  EXPECT_EQ(matches(array(arrow::float32(), "[0.1,0.2]"), predicate("=", "c", "float", 0.1)), "10");
  EXPECT_EQ(matches(array(arrow::date32(), "[-1,0]"), predicate("<", "c", "date", 0)), "10");
  const auto times = array(arrow::timestamp(arrow::TimeUnit::SECOND, "UTC"), "[-1,0]");
  EXPECT_EQ(matches(times, predicate("=", "c", "timestamp", -1'000'000)), "10");
  EXPECT_FAILS(matches(times, predicate("=", "c", "date", 0)), "cannot be compared");
  EXPECT_EQ(matches(array(arrow::binary(), R"(["é","a"])"), predicate(">", "c", "binary", "gA==")), "10");
  const auto nested =
      array(arrow::struct_({{"a", arrow::int8()}, {"b", arrow::int8()}}), "[[9,9],[1,2],null,[2,1]]");
  EXPECT_EQ(matches(nested->Slice(1), predicate("<>", {"c", "b"}, "int", 1)), "100");
  EXPECT_FAILS(matches(nested, predicate("=", {"c", "x"}, "int", 1)), "there is no column 'x'");
}

TEST(Filter, ComparesOtherUnitsAndBasicFormsExactly) {
  using enum arrow::TimeUnit::type;
  const auto nanos = array(arrow::timestamp(NANO), "[999,1000,1001,null]");
  EXPECT_EQ(matches(nanos, predicate("IN", "c", "timestamp_ntz", 1)), "0100");
  EXPECT_EQ(matches(nanos->Slice(1), predicate("<", "c", "timestamp_ntz(0)", INT64_MAX)), "110");
  EXPECT_EQ(matches(array(arrow::time32(SECOND), "[1,2]"), predicate(">", "c", "time(9)", 1'000'000'001)),
            "01");
  EXPECT_FAILS(matches(nanos, predicate("=", "c", "timestamp(9)", 0)), "cannot be compared");
  EXPECT_FAILS(matches(nanos, predicate("=", "c", "time(9)", 0)), "cannot be compared");
  EXPECT_EQ(matches(array(arrow::float16(), "[NaN,1.5,-1]"), predicate(">=", "c", "float", 1.5)), "110");
  EXPECT_EQ(matches(array(arrow::float16(), "[2,1.5]"), predicate("=", "c", "int", 2)), "10");
  const auto pairs = array(arrow::fixed_size_binary(2), R"(["zz","ab",null,"é"])")->Slice(1);
  EXPECT_EQ(matches(pairs, predicate(">", "c", "binary", "Yg==")), "001");
  EXPECT_FAILS(matches(array(arrow::decimal256(50, 0), "[]"), predicate("<=>", "c", "int", nullptr)),
               "cannot be compared");
}

TEST(Filter, RefusesMalformedLiterals) {
  for (const auto* text : {"", "00000000-0000-0000-0000-00000000000g", "00000000-0000-0000-0000+000000000000",
                           "-0000000-0000-0000-0000-000000000000"})
    EXPECT_FAILS(ns::parse_predicate(predicate("=", "c", "uuid", text)), "expected a UUID");
  EXPECT_FAILS(ns::parse_predicate(predicate("=", "c", "time(2)", 0)), "unknown literal type");
  EXPECT_FAILS(ns::parse_predicate(predicate("=", "c", "time(3)", INT64_MAX)), "32 bits");
}

TEST(Filter, GivesTheBasicFormOnlyWhereItsSchemaHasIt) {
  const auto nanos = batch_of(array(arrow::timestamp(arrow::TimeUnit::NANO), "[1000]"));
  const auto micros = batch_of(array(arrow::timestamp(arrow::TimeUnit::MICRO), "[1]"));
  EXPECT_TRUE(ns::Filter({}, *nanos->schema()).apply(*nanos)->Equals(*nanos));
  EXPECT_TRUE(ns::Filter({}, *micros->schema()).apply(*nanos)->Equals(*micros));
}

}  // namespace predicates

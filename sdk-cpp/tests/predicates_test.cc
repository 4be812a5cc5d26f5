#include <fstream>

#include "host.h"

namespace predicates {

std::string matches(const std::shared_ptr<arrow::Array>& column, const std::string& json) {
  const auto batch = batch_of(column);
  const auto wanted = ns::Filter({ns::parse_predicate(json)}, *batch->schema()).evaluate(*batch);
  std::string flags;
  for (std::int64_t row = 0; row < wanted->length(); ++row) flags += wanted->Value(row) ? '1' : '0';
  return flags;
}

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

}  // namespace predicates

#include "host.h"

namespace batches {

using arrow::field;
using Array = std::shared_ptr<arrow::Array>;

Array received(const Array& sent, const std::shared_ptr<arrow::Field>& declared, bool encodings = false) {
  script = {.read = [&](const ns::ReadRequest&) { return batch_of(sent); }};
  const Handle planner(11, coordinator(data_source("scripted"), arrow::schema({declared})));
  return read_plan(planner, planner.call(5), encodings).at(0)->column(0);
}

/// Also for every slice.
void expect_plain(const Array& sent, const std::shared_ptr<arrow::DataType>& type, const std::string& json) {
  for (std::int64_t offset = 0; offset <= sent->length(); ++offset) {
    const auto found = received(sent->Slice(offset), field("c", type));
    ns::check(found->ValidateFull());
    EXPECT_TRUE(found->Equals(array(type, json)->Slice(offset))) << *sent->type() << found->ToString();
    EXPECT_FALSE(ns::detail::has_offset(*found->data())) << *sent->type();
  }
}

TEST(Batches, BecomePlainForAHostWithoutEncodings) {
  const auto lists = "[[1,2],null,[3,null]]";
  for (const auto& type :
       {arrow::list(arrow::int8()), arrow::large_list(arrow::uint8()), arrow::list_view(arrow::int8()),
        arrow::large_list_view(arrow::int8()), arrow::fixed_size_list(arrow::int8(), 2)}) {
    expect_plain(array(type, lists), arrow::list(arrow::int64()), lists);
  }
  const auto texts = R"(["a",null,"thirteen bytes"])";
  for (const auto& type : {arrow::utf8(), arrow::large_utf8(), arrow::utf8_view(),
                           arrow::dictionary(arrow::int8(), arrow::utf8())}) {
    expect_plain(array(type, texts), arrow::utf8(), texts);
  }
  const auto nested =
      arrow::struct_({field("b", arrow::boolean()), field("m", arrow::map(arrow::utf8(), arrow::int8()))});
  const auto rows = R"([[true,[["a",1]]],null,[null,[["b",null],["c",3]]]])";
  expect_plain(array(nested, rows), nested, rows);
  expect_plain(ns::unwrap(arrow::RunEndEncodedArray::Make(4, array(arrow::int32(), "[3,4]"),
                                                          array(arrow::int8(), "[7,null]"))),
               arrow::int32(), "[7,7,7,null]");
  expect_plain(array(arrow::int64(), "[12,null]"), arrow::decimal128(4, 2), R"(["12.00",null])");
  expect_plain(array(arrow::timestamp(arrow::TimeUnit::MILLI, "+02:00"), "[1,-1]"),
               arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"), "[1000,-1000]");
  expect_plain(array(arrow::day_time_interval(), "[[1,2]]"), arrow::month_day_nano_interval(),
               "[[0,1,2000000]]");
}

TEST(Batches, KeepTheirEncodingForAHostThatTakesIt) {
  const auto sent = array(arrow::dictionary(arrow::int8(), arrow::utf8()), R"(["a","b"])")->Slice(1);
  EXPECT_TRUE(received(sent, field("c", arrow::utf8()), true)->Equals(sent));
}

TEST(Batches, ThatBreakTheSchemaNameTheirColumn) {
  const auto numbers = array(arrow::int64(), "[300,null]");
  EXPECT_FAILS(received(numbers, field("c", arrow::utf8())), "column 'c': expected string but found int64");
  EXPECT_FAILS(received(numbers, field("d", arrow::int64())), "expected the column 'd' but found 'c'");
  EXPECT_FAILS(received(numbers, field("c", arrow::int8())), "column 'c': Integer value 300");
  EXPECT_FAILS(received(numbers, field("c", arrow::decimal128(4, 2))), "does not fit");
  EXPECT_FAILS(received(numbers, field("c", arrow::int64(), false), true), "expected no nulls but found 1");
  const auto loose = arrow::struct_({field("a", arrow::int8())});
  const auto strict = field("c", arrow::struct_({field("a", arrow::int8(), false)}));
  EXPECT_EQ(received(array(loose, "[[1],null]"), strict)->null_count(), 1);
  EXPECT_FAILS(received(array(loose, "[[null]]"), strict), "expected no nulls in 'a'");
}

}  // namespace batches

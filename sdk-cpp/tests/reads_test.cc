#include "host.h"

namespace reads {

const Schema id_schema = arrow::schema({arrow::field("id", arrow::int64(), false)});
using Ids = std::vector<std::int64_t>;

Ids ids(const arrow::RecordBatchVector& batches) {
  Ids values;
  for (const auto& batch : batches) {
    const auto* first = batch->column_data(0)->GetValues<std::int64_t>(1);
    values.insert(values.end(), first, first + batch->num_rows());
  }
  return values;
}

TEST(Range, NarrowsByPredicatesAndLeavesTheRestUnused) {
  const Handle reader(
      11, coordinator(data_source("CPP_range", {{"end", " 10 "}, {"partitions", "7"}}), id_schema));
  const auto uses = reader.call(2, Builder()
                                       .bytes(1, predicate(">", "id", "int", 6))
                                       .bytes(1, "{")
                                       .bytes(1, predicate("<>", "id", "int", 8))
                                       .bytes(1, predicate("<", "id", "tinyint", 300))
                                       .bytes(1, std::string(5000, '[') + std::string(5000, ']')));
  EXPECT_EQ(Message(uses).repeated_int32(1), std::vector({2, 0, 0, 0, 0}));
  EXPECT_EQ(ids(read_plan(reader, reader.call(5))), Ids({7, 8, 9}));
}

TEST(Range, SpansAllOfInt64AndCountsWithoutColumns) {
  const auto all = coordinator(
      data_source("cpp_range", {{"start", "-9223372036854775808"}, {"end", "9223372036854775807"}}),
      id_schema);
  const Handle top(11, all);
  top.call(2, Builder()
                  .bytes(1, predicate(">=", "id", "bigint", INT64_MAX - 1))
                  .bytes(1, predicate("<=", "id", "bigint", INT64_MAX)));
  EXPECT_EQ(ids(read_plan(top, top.call(5))), Ids({INT64_MAX - 1}));
  const Handle counted(11, all);
  counted.call(3, Builder().integer(1, 8193));
  counted.call(4);
  const auto batches = read_plan(counted, counted.call(5));
  ASSERT_EQ(batches.size(), 2U);
  EXPECT_EQ(batches[0]->num_rows() + batches[1]->num_rows(), 8193);
  EXPECT_EQ(batches[0]->num_columns(), 0);
}

TEST(Range, StreamsBetweenOffsets) {
  const Handle stream(12, coordinator(data_source("cpp_range", {{"start", "2"}, {"end", "5"}}), id_schema));
  const auto start = stream.ask(7);
  const auto end = stream.ask(8);
  EXPECT_EQ(start + end, R"({"next":2}{"next":5})");
  EXPECT_EQ(ids(read_plan(stream, stream.call(9, Builder().bytes(1, start).bytes(2, end)))), Ids({2, 3, 4}));
  EXPECT_FAILS(stream.call(9, Builder().bytes(1, end).bytes(2, start)), "before its start");
  EXPECT_FAILS(stream.call(9, Builder().bytes(1, R"({"next":1.5})").bytes(2, end)), "not a bigint");
}

TEST(Open, RefusesBadRequestsByName) {
  EXPECT_FAILS(Handle(10, data_source("cpp_range", {{"ned", "1"}})), "unknown option 'ned'");
  EXPECT_FAILS(Handle(10, data_source("cpp_range", {{"end", "1x"}})), "'end' is not a valid integer");
  EXPECT_FAILS(Handle(10, data_source("other")), "no source named 'other'");
  EXPECT_FAILS(Handle(12, coordinator(data_source("cpp_range"), id_schema)), "a stream needs");
  EXPECT_FAILS(Handle(14, Builder().bytes(2, "\2")), "expected format version 1 but found 2");
  EXPECT_FAILS(Handle(14, Builder().bytes(2, "\1\12\177")), "not a Protocol Buffers message");
}

TEST(Open, AnInstanceNarrowsItsCapabilities) {
  const auto narrow = data_source("scripted", {{"read_only", "TRUE"}});
  EXPECT_EQ(Message(Handle(10, data_source("scripted")).opened).repeated_int32(1), std::vector({1, 3}));
  EXPECT_EQ(Message(Handle(10, narrow).opened).repeated_int32(1), std::vector({1}));
  EXPECT_FAILS(Handle(13, coordinator(narrow, id_schema)), "does not support batch writes");
}

TEST(Schemas, ReportDeclaredTypes) {
  const auto map = [](const auto& key, const auto& value) {
    return arrow::field("m", arrow::map(key, value));
  };
  script = {.schema = arrow::schema({map(arrow::large_utf8(), arrow::uint64())})};
  const Handle source(10, data_source("scripted"));
  EXPECT_TRUE(ns::detail::decode_schema(source.ask(1))
                  ->field(0)
                  ->Equals(map(arrow::utf8(), arrow::decimal128(20, 0))));
  script.schema = arrow::schema({arrow::field("t", arrow::time32(arrow::TimeUnit::SECOND))});
  EXPECT_EQ(Message(source.ask(1)).message(1).bytes(2), "");
  auto deep = arrow::int8();
  for (int i = 0; i < 31; ++i) deep = arrow::list(deep);
  script.schema = arrow::schema({arrow::field("deep", deep)});
  EXPECT_FAILS(source.ask(1), "column 'deep': the type nests more than 30");
}

TEST(Failures, ALazyReaderFailsOnceAndStaysFailed) {
  int calls = 0;
  script = {.read = [&](const ns::ReadRequest&) {
    return [&]() -> ns::Batch { ns::fail("call", '\0', ++calls); };
  }};
  const Handle planner(11, coordinator(data_source("scripted"), id_schema));
  const auto plan = planner.call(5);
  const Handle reader(14, Builder().bytes(2, planner.ask(6)).bytes(3, Message(plan).bytes(1)));
  const auto batches = reader.read();
  EXPECT_FAILS(ns::unwrap(batches->Next()), "call\\01");
  EXPECT_FAILS(ns::unwrap(batches->Next()), "call\\01");
  EXPECT_EQ(script.plans, 1);

  script.read = [](const ns::ReadRequest&) { return []() -> ns::Batch { throw 1; }; };
  EXPECT_FAILS(read_plan(planner, plan), "not a std::exception");
  script.read = [](const ns::ReadRequest&) {
    return []() -> ns::Batch {
      interrupted = true;
      return nullptr;
    };
  };
  EXPECT_FAILS(read_plan(planner, plan), "the task was cancelled");
  interrupted = false;
}

}  // namespace reads

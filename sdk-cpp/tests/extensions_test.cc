#include <filesystem>
#include <fstream>
#include <random>

#include "host.h"

namespace extensions {

namespace fs = std::filesystem;
using Numbers = std::vector<int>;
using Totals = std::map<std::string, std::int64_t>;

const Schema id_schema = arrow::schema({arrow::field("id", arrow::int64(), false)});
const Schema word_schema = arrow::schema({arrow::field("c", arrow::utf8())});

/// The last stands for an extension of a later host.
Builder everything() { return Builder().bytes(1000, "\1\2\3\4\5\6\7\177"); }

Numbers listed(const Handle& handle) { return Message(handle.opened).repeated_int32(1000); }

Totals totals(std::string_view values) {
  Totals found;
  for (const auto entry : Message(values).repeated_bytes(1))
    found.emplace(Message(entry).bytes(1), Message(entry).int64(2));
  return found;
}

Builder range(const Settings& options) { return coordinator(data_source("cpp_range", options), id_schema); }

TEST(Extensions, AreThoseThatBothSidesHave) {
  EXPECT_EQ(listed(Handle(10, data_source("cpp_range"), everything())), Numbers({1, 2, 3, 4, 5}));
  EXPECT_EQ(listed(Handle(10, data_source("cpp_jsonl"), everything())), Numbers({1, 3, 6, 7}));
  EXPECT_EQ(listed(Handle(10, data_source("scripted"), everything())), Numbers({1}));
  const Handle some(10, data_source("cpp_range"), Builder().integer(1000, 4).integer(1000, 6));
  EXPECT_EQ(listed(some), Numbers({4}));
  EXPECT_TRUE(Message(some.opened).repeated_bytes(1001).empty());
  EXPECT_FAILS(some.send(Builder().message(1, {}).message(1000, {})), "two calls");
}

TEST(Extensions, AVersion1HostSeesNone) {
  EXPECT_EQ(Handle(10, data_source("cpp_range")).opened, "\10\1\10\2");
  EXPECT_EQ(Handle(10, data_source("cpp_jsonl")).opened, "\10\3\10\4\10\5");
  const Handle planner(11, range({{"end", "3"}}));
  const Handle stream(12, range({{"end", "3"}}));
  EXPECT_FAILS(planner.call(1000), "not in force");
  EXPECT_FAILS(stream.call(1002), "not in force");
  EXPECT_FAILS(Handle(10, data_source("cpp_jsonl")).call(1005), "not in force");
  const auto plan = planner.call(5);
  const Handle reader(14, Builder().bytes(2, planner.ask(6)).bytes(3, Message(plan).bytes(1)));
  EXPECT_EQ(planner.opened + stream.opened + reader.opened, "");
  EXPECT_FAILS(reader.call(1001), "not in force");
  EXPECT_EQ(ns::unwrap(reader.read()->ToTable())->num_rows(), 3);
}

TEST(Statistics, FollowThePushdownAndSaturate) {
  const Handle reader(11, range({{"end", "10"}}), everything());
  reader.call(2, Builder().bytes(1, predicate(">", "id", "int", 6)));
  EXPECT_EQ(reader.call(1000), Builder().integer(1, 3).integer(2, 24).str());
  const Handle widest(11, range({{"start", "-9223372036854775808"}, {"end", "9223372036854775807"}}),
                      everything());
  EXPECT_EQ(widest.call(1000), Builder().integer(1, INT64_MAX).integer(2, INT64_MAX).str());
}

TEST(ExactFilters, ALimitCountsMatchingRowsOfAPrunedColumn) {
  const Handle reader(11, range({{"end", "10"}}), everything());
  EXPECT_EQ(std::ranges::count(listed(reader), 4), 1);
  reader.call(2, Builder().bytes(1, predicate(">", "id", "int", 6)));
  EXPECT_TRUE(Message(reader.call(3, Builder().integer(1, 5))).boolean(1));
  EXPECT_TRUE(Message(reader.call(4)).boolean(1));
  const auto batches = read_plan(reader, reader.call(5));
  ASSERT_EQ(batches.size(), 1U);
  EXPECT_EQ(batches[0]->num_rows(), 3);
  EXPECT_EQ(batches[0]->num_columns(), 0);
}

TEST(Metrics, AreDefinedByTheSourceAndGrowWithEachBatch) {
  const Handle source(10, data_source("cpp_range"), everything());
  EXPECT_EQ(
      Message(source.opened).bytes(1001),
      Builder().bytes(1, "rows_generated").bytes(2, "rows generated").integer(3, 0).integer(4, 0).str());
  const Handle scoped(10, data_source("words"), everything());
  EXPECT_EQ(Message(scoped.opened).bytes(1001),
            Builder().bytes(1, "hints").bytes(2, "hints seen").integer(3, 0).integer(4, 1).str());
  EXPECT_FAILS(source.call(1001), "does not answer");

  const Handle planner(11, range({{"end", "10000"}}));
  const auto plan = planner.call(5);
  const Handle reader(14, Builder().bytes(2, planner.ask(6)).bytes(3, Message(plan).bytes(1)), everything());
  const auto batches = reader.read();
  for (const int total : {8192, 10000, 10000}) {
    ns::unwrap(batches->Next());
    EXPECT_EQ(totals(reader.call(1001)), (Totals{{"rows_generated", total}}));
  }
}

TEST(AdmissionControl, CutsARangeToItsFirstRows) {
  const Handle stream(12, range({{"end", "10"}}), everything());
  const auto limit = [&](std::int64_t start, std::int64_t end, std::int64_t max_rows) {
    const auto offset = [](std::int64_t next) { return nlohmann::json{{"next", next}}.dump(); };
    const auto reply =
        stream.call(1002, Builder().bytes(1, offset(start)).bytes(2, offset(end)).integer(3, max_rows));
    return nlohmann::json::parse(Message(reply).bytes(1))["next"].get<std::int64_t>();
  };
  EXPECT_EQ(limit(2, 10, 3), 5);
  EXPECT_EQ(limit(2, 10, INT64_MAX), 10);
  EXPECT_EQ(limit(10, 10, 1), 10);
  EXPECT_EQ(limit(INT64_MIN, INT64_MAX, INT64_MAX), -1);
  EXPECT_FAILS(limit(2, 10, 0), "1 row or more but found 0");
  EXPECT_FAILS(limit(10, 2, 1), "before its start");
}

class Files : public testing::Test {
 protected:
  Files() { fs::create_directory(directory); }
  ~Files() override { fs::remove_all(directory); }

  static std::string plan(int call, const Builder& source, const Schema& schema, Builder request = {}) {
    request.message(1, ns::detail::encode_fields(schema->fields()));
    return std::string(Message(Handle(10, source, everything()).call(call, request)).bytes(1));
  }

  static Handle writer(const Builder& source, const std::string& file) {
    return {15, Builder().bytes(2, plan(1005, source, word_schema)).integer(3, -1),
            everything().bytes(1001, file)};
  }

  Handle reader(const std::string& state, std::int64_t start, std::int64_t length) const {
    const auto range = Builder().bytes(1, path.string()).integer(2, start).integer(3, length);
    return {14, Builder().bytes(2, state).message(3, range), everything()};
  }

  std::string text() const { return ns::detail::concatenate(std::ifstream(path).rdbuf()); }

  fs::path directory = fs::temp_directory_path() / ("files-test-" + std::to_string(std::random_device()()));
  fs::path path = directory / "file";
  ns::Batch rows = batch_of(array(arrow::utf8(), R"(["a",null])"));
};

TEST_F(Files, AFormatDescribesItselfWithoutAPath) {
  const Handle jsonl(10, data_source("cpp_jsonl"), everything());
  const auto writable = Message(jsonl.opened).message(1002);
  EXPECT_TRUE(!writable.boolean(1) && writable.boolean(2) && !writable.boolean(3));
  EXPECT_EQ(writable.bytes(4), ".jsonl");
  EXPECT_EQ(jsonl.call(1003, Builder().bytes(1, "/a")), "");
  EXPECT_FAILS(jsonl.call(1004), "does not support reading files");
  EXPECT_FAILS(Handle(13, coordinator(data_source("cpp_jsonl"), word_schema)), "'path' is required");

  const Handle words(10, data_source("words", {{"trouble", "read only"}}), everything());
  const auto readable = Message(words.opened).message(1002);
  EXPECT_TRUE(readable.boolean(1) && !readable.boolean(2) && readable.boolean(3));
  EXPECT_EQ(readable.bytes(5), Builder().bytes(1, "zone").bytes(2, "spark.sql.session.timeZone").str());
  const auto inferred = words.call(1003, Builder().bytes(1, "/c.words").bytes(1, "/d.words"));
  EXPECT_TRUE(ns::detail::decode_schema(Message(inferred).bytes(1))->Equals(word_schema));
  EXPECT_FAILS(words.call(1003, Builder().bytes(1, "c.words")),
               "absolute path of a file but found 'c.words'");
  EXPECT_FAILS(words.call(1005), "does not support writing files");
}

TEST_F(Files, RangesGiveEachRowOnce) {
  std::ofstream(path) << "zerofourfive";
  const auto state = plan(1004, data_source("words"), word_schema,
                          Builder().bytes(2, "{").bytes(2, predicate("=", "c", "string", "zero")));
  const auto read = [&](std::int64_t start, std::int64_t length) {
    const auto handle = reader(state, start, length);
    const auto batch = ns::unwrap(handle.read()->Next());
    EXPECT_EQ(listed(handle), Numbers({1, 3, 6}));
    EXPECT_EQ(totals(handle.call(1001)), (Totals{{"hints", 1}}));
    return batch->column(0);
  };
  EXPECT_TRUE(read(0, 5)->Equals(array(arrow::utf8(), R"(["zero","four"])")));
  EXPECT_TRUE(read(5, INT64_MAX)->Equals(array(arrow::utf8(), R"(["five"])")));
  EXPECT_FAILS(reader(state, -1, 5), "negative start or length");

  const auto counting = reader(plan(1004, data_source("words"), arrow::schema(arrow::FieldVector{})), 0, 12);
  EXPECT_EQ(ns::unwrap(counting.read()->Next())->num_rows(), 3);
  const auto undeclared = plan(1004, data_source("words", {{"trouble", "metric"}}), word_schema);
  EXPECT_FAILS(reader(undeclared, 0, 12).read(), "the metric 'other' is not among");
}

TEST_F(Files, ACommitFinishesTheFileAndReportsItsMetrics) {
  std::ofstream(path) << std::string(100, 'x');
  const auto task = writer(data_source("cpp_jsonl"), path);
  task.write(rows);
  EXPECT_EQ(totals(task.call(1001))["rows_written"], 2);
  auto last = totals(Message(task.send(Builder().message(13, {}))).bytes(1100));
  EXPECT_EQ(text(), "{\"c\":\"a\"}\n{\"c\":null}\n");
  EXPECT_EQ(last["bytes_written"], 21);
  EXPECT_GT(last["sync_time"], 0);
  EXPECT_FAILS(task.call(14), "cannot be aborted after its commit");

  writer(data_source("cpp_jsonl"), path).call(13);
  EXPECT_EQ(fs::file_size(path), 0U);
  EXPECT_EQ(std::distance(fs::directory_iterator(directory), {}), 1);
}

TEST_F(Files, AFileIsWrittenInArrowsTypes) {
  const auto times = batch_of(array(arrow::time64(arrow::TimeUnit::NANO), "[1]"));
  const auto state = plan(1005, data_source("cpp_jsonl"), times->schema(),
                          Builder().message(2, ns::detail::encode_arrow_schema(*times->schema())));
  const Handle task(15, Builder().bytes(2, state).integer(3, -1), everything().bytes(1001, path.string()));
  task.write(times);
  task.call(13);
  EXPECT_EQ(text(), "{\"c\":\"00:00:00.000000001\"}\n");
}

TEST_F(Files, AFailedWriteLeavesNoFile) {
  const auto task = writer(data_source("cpp_jsonl"), path);
  task.write(rows);
  task.call(14);
  EXPECT_FALSE(fs::exists(path));
  EXPECT_FAILS(writer(data_source("words"), path).call(14), "trouble in abort");
  EXPECT_FALSE(fs::exists(path));
  const auto failing = data_source("words", {{"trouble", "open"}});
  EXPECT_FAILS(writer(failing, path), "trouble in open");
  EXPECT_FALSE(fs::exists(path));
  std::ofstream(path) << "kept";
  EXPECT_FAILS(writer(failing, path), "trouble in open");
  EXPECT_EQ(text(), "kept");
  EXPECT_FAILS(writer(data_source("cpp_jsonl"), ""), "expected the absolute path of a file");
}

TEST_F(Files, ASinkReportsMetricsOnlyToAHostThatAsks) {
  const Handle sink(13, coordinator(data_source("cpp_jsonl", {{"path", directory}}), word_schema));
  const auto object = Builder().bytes(2, sink.ask(6)).integer(3, -1);
  const auto commit = [&](const Builder& offer) {
    const Handle task(15, object, offer);
    task.write(rows);
    return task.send(Builder().message(13, {}));
  };
  EXPECT_EQ(totals(Message(commit(everything())).bytes(1100))["bytes_written"], 21);
  EXPECT_EQ(Message(commit({})).one_of(1000, 1100), 0);
  EXPECT_FAILS(commit(everything().bytes(1001, path.string())), "needs the state of PlanFileWrites");
}

}  // namespace extensions

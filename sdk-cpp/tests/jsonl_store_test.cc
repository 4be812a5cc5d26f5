// cpp_jsonl on a store of the host.
#include "memory_files.h"

namespace jsonl_store {

/// The parameter is whether the store renames, as HDFS does, or only creates, as S3 does.
class JsonlStore : public testing::TestWithParam<bool> {
 protected:
  JsonlStore() {
    store.atomic_rename = GetParam();
    store.atomic_create = !GetParam();
  }

  Handle writer(const std::string& query = "", int mode = 0) {
    const auto source = data_source("cpp_jsonl", {{"path", "mem://b/t/out/"}});
    return {13, coordinator(source, schema).integer(3, mode).bytes(4, query), store.lend()};
  }

  std::string task(const Handle& writer, const std::string& json, std::int64_t epoch = -1) {
    const Handle handle(15, Builder().bytes(2, writer.ask(6)).integer(3, epoch), store.lend());
    handle.write(batch_of(array(arrow::int64(), json)));
    return handle.ask(13);
  }

  Builder tasks(const Strings& rows, const std::string& query = "", std::int64_t epoch = -1) {
    const auto open = writer(query);
    Strings messages;
    for (const auto& json : rows) messages.push_back(task(open, json, epoch));
    return outcome(epoch, messages);
  }

  /// The digits in the files that a reader sees, in order.
  std::string visible() const {
    std::string digits;
    for (const auto& [location, text] : store.files) {
      if (location.starts_with("mem://b/t/out/part-") && location.ends_with(".jsonl"))
        std::ranges::copy_if(text, std::back_inserter(digits), ::isdigit);
    }
    std::ranges::sort(digits);
    return digits;
  }

  MemoryFiles store;
  Schema schema = arrow::schema({arrow::field("c", arrow::int64())});
};

INSTANTIATE_TEST_SUITE_P(Stores, JsonlStore, testing::Bool());

TEST_P(JsonlStore, ACommitIsOneFileWithTheRowsOfItsAttempts) {
  const auto open = writer();
  task(open, "[9]");
  const auto request = outcome(-1, {task(open, "[2,1]"), task(open, "[]"), task(open, "[3]")});
  EXPECT_EQ(visible(), "");
  for (const int call : {11, 11, 12}) writer().call(call, request);
  ASSERT_EQ(store.files.size(), 1U);
  EXPECT_EQ(store.files.begin()->second, "{\"c\":2}\n{\"c\":1}\n{\"c\":3}\n");
  writer().call(11, tasks({"[]"}));
  writer().call(12, tasks({"[8]"}));
  writer().call(11, tasks({"[4]"}));
  EXPECT_EQ(visible(), "1234");
  EXPECT_EQ(store.files.size(), 2U);
}

TEST_P(JsonlStore, AnEpochCountsOnceForEachQuery) {
  tasks({"[9]"}, "q", 0);
  const auto next = tasks({"[3]"}, "q", 1);
  writer("q").call(11, tasks({"[1]", "[2]"}, "q", 0));
  writer("q").call(11, tasks({"[9]"}, "q", 0));
  writer("q").call(12, tasks({"[9]"}, "q", 1));
  writer("q").call(11, next);
  writer("r").call(11, tasks({"[4]"}, "r", 0));
  writer("q").call(11, tasks({}, "q", 2));
  writer("q").call(11, tasks({"[9]"}, "q", 2));
  EXPECT_EQ(visible(), "1234");
  EXPECT_EQ(store.files.size(), 4U);
  EXPECT_TRUE(store.files.contains("mem://b/t/out/part-0000000001-v1-12638204792741693372.jsonl"));
}

/// A store that stays down leaves what a killed process would.
TEST_P(JsonlStore, ACommitThatStopsAtAnyRequestShowsAllOrNothingAndCanBeRepeated) {
  for (const auto hook : {&MemoryFiles::before, &MemoryFiles::after}) {
    bool has_failed = true;
    for (int last = 0; std::exchange(has_failed, false); ++last) {
      store.files.clear();
      const auto request = tasks({"[1]", "[2]"});
      const auto open = writer();
      int asked = 0;
      store.*hook = [&](auto) {
        has_failed = asked++ >= last;
        if (has_failed) throw MemoryFiles::Failure{0, "the store is down"};
      };
      try {
        open.call(11, request);
        EXPECT_EQ(visible(), "12");
      } catch (const std::exception& error) {
        EXPECT_STREQ(error.what(), "the store is down");
        EXPECT_TRUE(visible().empty() || visible() == "12") << visible();
      }
      store.*hook = [](auto) {};
      writer().call(11, request);
      EXPECT_EQ(visible(), "12");
    }
  }
}

TEST_P(JsonlStore, OtherCommitsMayComeBetweenAnyTwoRequests) {
  for (const std::string query : {"", "q"}) {
    const std::int64_t epoch = query.empty() ? -1 : 0;
    bool has_met = true;
    for (int turn = 0; std::exchange(has_met, false); ++turn) {
      store.files.clear();
      const auto own = tasks({"[1]", "[2]"}, query, epoch);
      const auto same = query.empty() ? own : tasks({"[1,2]"}, query, epoch);
      const auto other = tasks({"[3]", "[4]"});
      const auto open = writer(query);
      int asked = 0;
      store.before = [&](auto) {
        if (asked++ != turn) return;
        has_met = true;
        writer().call(11, other);
        writer(query).call(11, same);
      };
      open.call(11, own);
      store.before = [](auto) {};
      EXPECT_EQ(visible(), has_met ? "1234" : "12");
    }
  }
}

TEST_P(JsonlStore, ADamagedOrRegroupedCommitPublishesNothing) {
  for (const auto& rows : {Strings{"[1]"}, Strings{"[1]", "[2]"}}) {
    const auto request = tasks(rows);
    store.files.rbegin()->second += '\n';
    EXPECT_FAILS(writer().call(11, request), "expected 8 bytes in the data file");
    writer().call(12, request);
    EXPECT_TRUE(store.files.empty());
  }
  const auto open = writer();
  Strings messages{task(open, "[1]"), task(open, "[1]")};
  std::ranges::sort(messages);
  writer().call(11, outcome(-1, {messages[0]}));
  EXPECT_FAILS(writer().call(11, outcome(-1, messages)), "expected 16 bytes");
  EXPECT_EQ(visible(), "1");
}

TEST_P(JsonlStore, WhatCannotBeRightIsRefusedBeforeAnyWrite) {
  EXPECT_FAILS(writer("", 1), "cannot overwrite mem://b/t/out");
  for (const auto& [file, message] : Settings{{"t/out/k=1/a", "partitioned by directories such as 'k=1'"},
                                              {"t/out/_manifest.json", "out/_manifest.json"},
                                              {"t/out/.hoodie/a", "out/.hoodie"},
                                              {"t/_spark_metadata/0", "t/_spark_metadata"},
                                              {"_delta_log/0.json", "b/_delta_log"}}) {
    store.files = {{"mem://b/" + file, ""}};
    EXPECT_FAILS(writer(), message);
  }
  store.files = {{"mem://b/t/out/part-0.jsonl", ""}};
  store.before = failing(MemoryFiles::Status, 3);
  writer();
  store.before = failing(MemoryFiles::Status);
  EXPECT_FAILS(writer(), "the store is down");
  store.atomic_create = store.atomic_rename = false;
  EXPECT_FAILS(writer(), "neither an atomic rename nor an atomic create");
  EXPECT_EQ(store.requests[MemoryFiles::Create], 0);
}

TEST_P(JsonlStore, AsAFormatItStreamsToALocation) {
  store.atomic_create = store.atomic_rename = false;
  const auto plan = Handle(10, data_source("cpp_jsonl"), store.lend())
                        .call(1005, Builder().message(1, ns::detail::encode_fields(schema->fields())));
  const auto write = [&](int ending) {
    const Handle task(15, Builder().bytes(2, Message(plan).bytes(1)).integer(3, -1),
                      store.lend().bytes(1001, "mem://b/f"));
    task.write(batch_of(ns::unwrap(arrow::MakeArrayFromScalar(arrow::Int64Scalar(7), 40'000))));
    EXPECT_GT(store.requests[MemoryFiles::Write].exchange(0), 0);
    task.call(ending);
  };
  store.files["mem://b/f"] = "old";
  write(14);
  store.before = failing(MemoryFiles::Finish);
  EXPECT_FAILS(write(13), "the store is down");
  EXPECT_EQ(store.files, (Settings{{"mem://b/f", "old"}}));
  store.before = [](auto) {};
  write(13);
  EXPECT_EQ(store.files["mem://b/f"].size(), 320'000U);
}

}  // namespace jsonl_store

// Directories of cpp_jsonl with many files and many queries.
#include "jsonl.h"

namespace jsonl {

class JsonlGrowth : public Jsonl {
 protected:
  /// Leaves a manifest of version 1 whose files hold no values, and which has no index.
  void fill(int files, int queries) const {
    nlohmann::json filled{{"version", 1}, {"files", Strings()}, {"epochs", nlohmann::json::object()}};
    for (int file = 0; file < files; ++file)
      filled["files"].push_back("part-" + std::to_string(file) + ".jsonl");
    for (int query = 0; query < queries; ++query) filled["epochs"]["old" + std::to_string(query)] = 5;
    fs::create_directories(directory);
    std::ofstream(directory / "_manifest.json") << filled.dump(1);
  }

  /// What this process has read and written, in bytes.
  static std::int64_t traffic() {
    std::ifstream counters("/proc/self/io");
    std::string label;
    std::int64_t read = 0;
    std::int64_t written = 0;
    counters >> label >> read >> label >> written;
    return read + written;
  }
};

TEST_F(JsonlGrowth, AnAppendAndAReplayTouchOnlyTheEndOfTheManifest) {
  fill(5000, 0);
  commit(1);
  commit(2);
  const auto before = traffic();
  ASSERT_GT(before, 0);
  commit(3);
  const auto epoch = outcome(0, {task("[4]", "q", 0)});
  for (int count = 0; count < 2; ++count) writer("q").call(11, epoch);
  EXPECT_LT(traffic() - before, fs::file_size(directory / "_manifest.json") / 10);
  EXPECT_EQ(values(), "1 2 3 4 ");
  EXPECT_EQ(manifest()["files"].size(), 5004U);
  EXPECT_EQ(manifest()["version"], 1);
}

TEST_F(JsonlGrowth, AManifestNeverChangesUnderAReaderOrALink) {
  fill(600, 0);
  commit(1);
  std::ifstream reader(directory / "_manifest.json");
  commit(2);
  fs::create_hard_link(directory / "_manifest.json", directory / "_backup");
  for (const int value : {3, 4, 5, 6}) commit(value);
  EXPECT_EQ(nlohmann::json::parse(reader)["files"].size(), 601U);
  EXPECT_EQ(nlohmann::json::parse(text_of(directory / "_backup"))["files"].size(), 602U);
  EXPECT_EQ(values(), "1 2 3 4 5 6 ");
}

TEST_F(JsonlGrowth, TheManifestWinsOverItsShortcuts) {
  fill(600, 0);
  const auto first = outcome(-1, {task("[1]")});
  for (int count = 0; count < 2; ++count) writer().call(11, first);
  for (const auto* const shortcut : {"_manifest.index", "_manifest.spare"}) {
    commit(2);
    commit(3);
    std::ofstream(directory / shortcut) << "torn";
  }
  commit(4);
  EXPECT_EQ(values(), "1 2 3 2 3 4 ");
  for (const auto& file : data_files()) fs::remove(file);
  fill(700, 0);
  commit(5);
  commit(6);
  EXPECT_EQ(values(), "5 6 ");
  EXPECT_EQ(manifest()["files"].size(), 702U);
  EXPECT_EQ(written(arrow::int64(), "[7]"), "7 ");
  commit(8);
  EXPECT_EQ(manifest()["files"].size(), 2U);
  EXPECT_EQ(data_files().size(), 2U);
}

TEST_F(JsonlGrowth, ALargeDirectoryThatBecomesATableIsRefused) {
  fill(600, 66);
  commit(1, "q", 0);
  const auto open = writer();
  const auto append = outcome(-1, {task_of(open, "[2]", -1)});
  for (const std::string name : {"k=1", ".hoodie"}) {
    fs::create_directory(directory / name);
    EXPECT_FAILS(writer(), name);
    EXPECT_FAILS(open.call(11, append), name);
    fs::remove(directory / name);
  }
  fs::create_directory(directory / "_checkpoint");
  open.call(11, append);
  EXPECT_EQ(values(), "1 2 ");
}

TEST_F(JsonlGrowth, OldQueriesLeaveTheManifestAndAreStillKnown) {
  fill(600, 66);
  for (const int value : {1, 2, 3, 4, 5, 6}) commit(value, "new" + std::to_string(value), 0);
  EXPECT_EQ(manifest()["version"], 2);
  EXPECT_LE(manifest()["epochs"].size(), 64U);
  for (int query = 0; query < 66; ++query) commit(9, "old" + std::to_string(query), 5);
  commit(9, "new1", 0);
  for (int count = 0; count < 2; ++count) commit(7, "old0", 6);
  EXPECT_EQ(values(), "1 2 3 4 5 6 7 ");
  fs::remove_all(directory / "_epochs");
  EXPECT_FAILS(commit(9, "new1", 0), "_epochs\", which is missing");
}

}  // namespace jsonl

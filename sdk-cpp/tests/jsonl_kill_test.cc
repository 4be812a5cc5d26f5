// What cpp_jsonl's commits do with the files of writes that were killed, and with those of all others.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "jsonl.h"

namespace jsonl {

class JsonlKill : public Jsonl {
 protected:
  /// Runs `work` in a process that it must `kill`.
  template <class Work>
  static void in_process(Work work) {
    const pid_t child = ::fork();
    if (child == 0) [&]() noexcept { work(); }();
    int status = 0;
    ::waitpid(child, &status, 0);
    EXPECT_EQ(WTERMSIG(status), SIGKILL);
  }

  static void kill() { std::raise(SIGKILL); }

  static Handle start(const std::string& factory) { return {15, Builder().bytes(2, factory).integer(3, -1)}; }

  void kill_write_with_two_files() const {
    in_process([&] {
      const auto open = writer();
      task_of(open, "[8]", -1);
      const auto running = start(open.ask(6));
      kill();
    });
  }

  std::vector<fs::path> markers() const { return {fs::directory_iterator(directory / "_pending"), {}}; }

  void wait(int days) const {
    for (const auto& marker : markers())
      fs::last_write_time(marker, fs::last_write_time(marker) - std::chrono::days(days));
  }

  /// Gives the staged file its name, as a commit does.
  std::string reveal(const fs::path& staged) const {
    const auto name = staged.stem().string().substr(1);
    fs::rename(staged, directory / name);
    return name;
  }
};

TEST_F(JsonlKill, TheNextCommitRemovesAllOfAKilledWrite) {
  kill_write_with_two_files();
  EXPECT_EQ(data_files().size(), 2U);
  commit(1);
  EXPECT_EQ(values(), "1 ");
  EXPECT_EQ(data_files().size(), 1U);
  EXPECT_FALSE(fs::exists(directory / "_pending"));
}

TEST_F(JsonlKill, ADetachedWriteLosesOnlyTheFileOfAKilledTask) {
  const auto factory = writer().ask(6);
  in_process([&] {
    const auto running = start(factory);
    kill();
  });
  const auto stored = task("[2]");
  wait(365);
  commit(1);
  writer().call(11, outcome(-1, {stored}));
  EXPECT_EQ(values(), "1 2 ");
  EXPECT_EQ(data_files().size(), 2U);
  EXPECT_FALSE(fs::exists(directory / "_pending"));
}

TEST_F(JsonlKill, ATaskCannotStartAfterItsBatchWriteHasEnded) {
  const auto aborted = writer();
  aborted.call(12, outcome(-1, {}));
  EXPECT_FAILS(start(aborted.ask(6)), "the write has ended");
  const auto detached = writer().ask(6);
  const auto empty = start(detached).ask(13);
  writer().call(11, outcome(-1, {empty}));
  EXPECT_FAILS(start(detached), "the write has ended");
  EXPECT_EQ(data_files().size(), 0U);
  EXPECT_FALSE(fs::exists(directory / "_pending"));
}

TEST_F(JsonlKill, OpenWritersAndRunningTasksKeepTheirFiles) {
  const auto open = writer();
  const auto finished = task_of(open, "[2]", -1);
  const auto running = start(writer().ask(6));
  running.write(batch_of(array(arrow::int64(), "[3]")));
  commit(1);
  open.call(11, outcome(-1, {finished}));
  writer().call(11, outcome(-1, {running.ask(13)}));
  EXPECT_EQ(values(), "1 2 3 ");
}

TEST_F(JsonlKill, AWriteLivesAsLongAsOneOfItsTasks) {
  in_process([&] {
    const auto open = writer();
    task_of(open, "[8]", -1);
    std::ofstream(directory / "_factory") << open.ask(6);
    kill();
  });
  {
    const auto running = start(text_of(directory / "_factory"));
    commit(1);
    EXPECT_EQ(data_files().size(), 3U);
  }
  commit(2);
  EXPECT_EQ(data_files().size(), 2U);
}

TEST_F(JsonlKill, TheWriteOfAnotherMachineStaysUntilItHasBeenSilentForAWeek) {
  kill_write_with_two_files();
  for (const auto& marker : markers()) {
    if (!marker.string().ends_with("@finished")) fs::rename(marker, marker.string() + "-elsewhere");
  }
  wait(6);
  commit(1);
  EXPECT_EQ(data_files().size(), 3U);
  wait(2);
  commit(2);
  EXPECT_EQ(data_files().size(), 2U);
}

TEST_F(JsonlKill, AnEpochRemovesWhatCouldOnlyBeReplayed) {
  const auto lost = task("[9]", "q", 3);
  const auto next = task("[2]", "q", 4);
  const auto other = task("[3]", "r", 3);
  commit(1, "q", 3);
  EXPECT_EQ(data_files().size(), 3U);
  writer("q").call(11, outcome(3, {lost}));
  writer("q").call(11, outcome(4, {next}));
  writer("r").call(11, outcome(3, {other}));
  EXPECT_EQ(values(), "1 2 3 ");
}

TEST_F(JsonlKill, TheNextWriteHidesWhatAKilledCommitHadRevealed) {
  const auto stored = task("[2]");
  const auto name = reveal(data_files().at(0));
  std::ofstream(directory / "_manifest.json.tmp")
      << R"({"version":1,"files":[")" << name << R"("],"epochs":{}})";
  commit(1);
  EXPECT_FALSE(fs::exists(directory / name));
  writer().call(11, outcome(-1, {stored}));
  EXPECT_EQ(values(), "1 2 ");
}

TEST_F(JsonlKill, TheNextWriteRemovesWhatAKilledOverwriteHadReplaced) {
  commit(1);
  fs::rename(directory / "_manifest.json", directory / "_manifest.json.old");
  std::ofstream(directory / "_manifest.json") << R"({"version":1,"files":[],"epochs":{}})";
  std::ofstream(directory / "_manifest.json.tmp") << R"({"version":1,"fil)";
  commit(2);
  EXPECT_EQ(values(), "2 ");
  EXPECT_EQ(data_files().size(), 1U);
}

/// Appends and overwrites, and in the last rounds appends to a manifest that has an index.
TEST_F(JsonlKill, AKillAtAnyMomentLeavesWholeCommitsAndTheNextLeavesNothingElse) {
  const auto commit_two = [&](int mode) {
    const auto open = writer("", mode);
    open.call(11, outcome(-1, {task_of(open, "[1]", -1), task_of(open, "[2]", -1)}));
  };
  std::mt19937 random(11);
  for (int round = 0; round < 40; ++round) {
    const int mode = round % 4 == 0 || round > 30 ? 0 : 1;
    const auto delay = static_cast<useconds_t>(random() % 8000);
    while (round == 32 && manifest()["files"].size() < 200) commit_two(0);
    in_process([&] {
      const std::jthread killer([&] {
        ::usleep(delay);
        kill();
      });
      while (true) commit_two(mode);
    });
    commit_two(0);
    const auto found = values();
    EXPECT_EQ(std::ranges::count(found, '1'), std::ranges::count(found, '2'));
    EXPECT_EQ(std::ranges::count(found, ' '), manifest()["files"].size());
    EXPECT_EQ(data_files().size(), manifest()["files"].size());
    EXPECT_FALSE(fs::exists(directory / "_pending"));
  }
}

/// Release 0.1.0 made no markers, and renamed before it wrote a draft.
TEST_F(JsonlKill, FilesWithoutMarkersStayAndCanBeCommitted) {
  const auto revealed = task("[1]");
  reveal(data_files().at(0));
  const auto staged = task("[2]");
  fs::remove_all(directory / "_pending");
  commit(9);
  writer("", 1).call(11, outcome(-1, {revealed, staged}));
  EXPECT_EQ(values(), "1 2 ");
  EXPECT_EQ(data_files().size(), 2U);
}

}  // namespace jsonl

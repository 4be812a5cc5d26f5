#include "host.h"

namespace writes {

class Writes : public testing::Test {
 protected:
  Writes() { script = {}; }

  ns::Batch rows = batch_of(array(arrow::int8(), "[1,2]"));
  Handle writer{13, coordinator(data_source("scripted"), rows->schema())};
  Handle task{15, Builder().bytes(2, writer.ask(6)).integer(3, -1)};
};

TEST_F(Writes, AFailedCommitIsAbortedWithTheMessagesThatDecode) {
  task.write(rows);
  task.write(rows);
  const auto message = task.ask(13);
  EXPECT_EQ(task.ask(13), message);
  EXPECT_EQ(script.task_commits, 1);
  EXPECT_FAILS(writer.call(11, outcome(-1, {message, "junk"})), "the commit message of partition 1");
  EXPECT_FAILS(writer.call(11, outcome(-1, {message})), "the disk is full");
  writer.call(12, outcome(-1, {"", "junk", message, "\1\377"}));
  EXPECT_EQ(script.aborted, (decltype(script.aborted){std::nullopt, std::nullopt, 4, std::nullopt}));
}

TEST_F(Writes, AFailedInputCannotBeCommitted) {
  auto broken = arrow::MakeErrorIterator<ns::Batch>(arrow::Status::IOError("cable cut"));
  EXPECT_FAILS(
      task.write(ns::unwrap(arrow::RecordBatchReader::MakeFromIterator(std::move(broken), rows->schema()))),
      "cable cut");
  EXPECT_FAILS(task.call(13), "an earlier write failed");
  task.call(14);
  EXPECT_EQ(script.task_commits, 0);
}

}  // namespace writes

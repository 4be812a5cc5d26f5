#include <arrow/ipc/api.h>

#include <random>

#include "memory_files.h"

namespace file_system {

namespace fs = std::filesystem;
using ns::check;
using ns::unwrap;

class Lent : public testing::Test {
 protected:
  ~Lent() override { fs::remove_all(directory); }

  void put(const std::string& path, const std::string& text) const {
    const auto output = unwrap(files->OpenOutputStream(path));
    check(output->Write(text));
    check(output->Close());
  }

  std::string get(const std::string& path) const {
    return unwrap(unwrap(files->OpenInputStream(path))->Read(1 << 20))->ToString();
  }

  bool exists(const std::string& path) const {
    return unwrap(files->GetFileInfo(path)).type() != arrow::fs::FileType::NotFound;
  }

  MemoryFiles store;
  Handle source{10, data_source("typed"), store.lend()};
  std::shared_ptr<ns::FileSystem> files = script.files;
  std::string directory = fs::temp_directory_path() / ("lent-" + std::to_string(std::random_device()()));
};

/// The same code, on a local path, a URI and a location.
class Anywhere : public Lent, public testing::WithParamInterface<std::string> {
 protected:
  Strings list(int depth) const {
    arrow::fs::FileSelector select;
    select.base_dir = root;
    select.recursive = depth >= 0;
    select.max_recursion = depth;
    Strings names;
    for (const auto& info : unwrap(files->GetFileInfo(select))) {
      const auto name = info.path().substr(info.path().find(directory) + directory.size() + 1);
      names.push_back(name + (info.IsDirectory() ? "/" : ":" + std::to_string(info.size())));
    }
    std::ranges::sort(names);
    return names;
  }

  std::string root = GetParam() + directory;
  std::string file = root + "/a b/é";
};

INSTANTIATE_TEST_SUITE_P(Paths, Anywhere, testing::Values("", "file://", "mem://bucket"));

TEST_P(Anywhere, ReadsStopAtTheEndOfAFile) {
  put(file, "0123456789");
  const auto input = unwrap(files->OpenInputFile(file));
  EXPECT_EQ(unwrap(input->GetSize()), 10);
  EXPECT_EQ(unwrap(input->Read(3))->ToString(), "012");
  std::string two(2, '.');
  EXPECT_EQ(unwrap(input->Read(2, two.data())), 2);
  EXPECT_EQ(two, "34");
  check(input->Seek(8));
  EXPECT_EQ(unwrap(input->Read(5))->ToString(), "89");
  EXPECT_EQ(unwrap(input->Tell()), 10);
  EXPECT_EQ(unwrap(input->ReadAt(7, 100))->ToString(), "789");
  EXPECT_EQ(unwrap(input->ReadAt(11, 1))->size(), 0);
  EXPECT_EQ(unwrap(input->ReadAsync(9, 2).result())->ToString(), "9");
  EXPECT_FALSE(input->ReadAt(-1, 1).ok());
  EXPECT_FALSE(input->ReadAt(7, 4, false).ok());
  EXPECT_FALSE(input->ReadAsync(7, 4, false).result().ok());
  EXPECT_FALSE(input->ReadManyAsync({{7, 4}})[0].result().ok());
  check(input->Close());
  EXPECT_FALSE(input->ReadAt(0, 1).ok());
  EXPECT_EQ(store.requests[MemoryFiles::Read] > 0, ns::is_location(file));
}

TEST_P(Anywhere, OnlyAClosedStreamLeavesAFile) {
  const auto aborted = unwrap(files->OpenOutputStream(file));
  check(aborted->Write(std::string(300'000, 'x')));
  check(aborted->Abort());
  EXPECT_FAILS(check(aborted->Close()), "was aborted");
  EXPECT_FALSE(exists(file));
  check(unwrap(files->OpenOutputStream(file))->Write("dropped"));
  EXPECT_FALSE(exists(file));

  const auto output = unwrap(files->OpenOutputStream(file));
  std::string expected;
  for (const int size : {1, 200'000, 0, 100'000, 300'000, 2}) {
    const std::string piece(size, static_cast<char>('a' + expected.size() % 23));
    check(output->Write(piece));
    expected += piece;
  }
  EXPECT_EQ(unwrap(output->Tell()), std::ssize(expected));
  check(output->Close());
  check(output->Abort());
  EXPECT_TRUE(get(file) == expected);
}

TEST_P(Anywhere, ListsMovesCopiesAndDeletes) {
  EXPECT_ANY_THROW(list(0));
  put(root + "/x", "1");
  put(root + "/d/_y", "22");
  check(files->CopyFile(root + "/x", root + "/c/z"));
  check(files->Move(root + "/c/z", root + "/d/e/z"));
  check(files->DeleteDir(root + "/c"));
  EXPECT_EQ(list(-1), Strings({"d/", "x:1"}));
  EXPECT_EQ(list(0), Strings({"d/", "x:1"}));
  EXPECT_EQ(list(1), Strings({"d/", "d/_y:2", "d/e/", "x:1"}));
  EXPECT_EQ(list(INT32_MAX), Strings({"d/", "d/_y:2", "d/e/", "d/e/z:1", "x:1"}));
  EXPECT_FALSE(files->DeleteFile(root + "/d").ok());
  EXPECT_FALSE(files->DeleteDir(root + "/x").ok());
  EXPECT_FALSE(files->DeleteFile(root + "/missing").ok());
  check(files->DeleteDirContents(root + "/d"));
  EXPECT_FALSE(exists(root + "/d/e/z"));
  EXPECT_EQ(get(root + "/x"), "1");
  check(files->DeleteFile(root + "/x"));
  EXPECT_FALSE(exists(root + "/x"));
}

TEST_P(Anywhere, AnEntryOpensOnlyTheVersionThatWasListed) {
  EXPECT_FAILS(unwrap(files->ListFiles(root)), directory);
  put(root + "/z", "last");
  put(file, "first");
  const auto entries = nlohmann::json(unwrap(files->ListFiles(root))).get<std::vector<ns::FileEntry>>();
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(unwrap(files->ListFiles(file)).at(0).version, entries[0].version);
  EXPECT_EQ(unwrap(unwrap(files->OpenInputFile(entries[0]))->Read(9))->ToString(), "first");
  put(file, "second");
  EXPECT_FAILS(unwrap(files->OpenInputFile(entries[0])), "é has changed");
}

TEST_P(Anywhere, ArrowsOwnReadersAndWritersUseIt) {
  const auto rows = batch_of(array(arrow::utf8(), R"(["a",null])"));
  const auto output = unwrap(files->OpenOutputStream(file));
  const auto writer = unwrap(arrow::ipc::MakeFileWriter(output, rows->schema()));
  check(writer->WriteRecordBatch(*rows));
  check(writer->Close());
  check(output->Close());
  const auto reader = unwrap(arrow::ipc::RecordBatchFileReader::Open(unwrap(files->OpenInputFile(file))));
  EXPECT_TRUE(unwrap(reader->ReadRecordBatch(0))->Equals(*rows));
}

TEST_F(Lent, ManyRangesAreOneRequestThatKeepsItsFileOpen) {
  store.files["mem:/f"] = "0123456789";
  const auto futures =
      unwrap(files->OpenInputFile("mem:/f"))->ReadManyAsync({{8, 2}, {0, 0}, {1, 3}, {2, 1}});
  Strings pieces;
  for (const auto& future : futures) pieces.push_back(unwrap(future.result())->ToString());
  EXPECT_EQ(pieces, Strings({"89", "", "123", "2"}));
  EXPECT_EQ(store.requests[MemoryFiles::Read], 1);
}

TEST_F(Lent, AFailureKeepsTheHostsKindAndText) {
  EXPECT_EQ(ns::host_failure(files->OpenInputFile("mem:/f").status()), ns::HostFailure::NotFound);
  store.files["mem:/f"] = "0123456789";
  const auto input = unwrap(files->OpenInputFile("mem:/f"));
  EXPECT_EQ(ns::host_failure(input->ReadAt(-1, 1).status()), std::nullopt);
  store.before = failing(MemoryFiles::Read, 99);
  EXPECT_EQ(ns::host_failure(input->Read(1).status()), ns::HostFailure::Other);
  store.before = failing(MemoryFiles::Read, 5);
  for (const auto& future : input->ReadManyAsync({{0, 1}, {2, 1}})) {
    EXPECT_TRUE(future.status().IsCancelled());
    EXPECT_EQ(future.status().message(), "the store is down");
  }
}

TEST_F(Lent, AFailedUploadCannotBeFinished) {
  const auto output = unwrap(files->OpenOutputStream("mem:/f"));
  store.before = failing(MemoryFiles::Write);
  EXPECT_FAILS(check(output->Write(std::string(300'000, 'x'))), "the store is down");
  store.before = [](auto) {};
  EXPECT_FAILS(check(output->Close()), "the store is down");
  EXPECT_TRUE(store.files.empty());
}

TEST_F(Lent, AFormatReadsALocationAndReportsTheHostsText) {
  store.files["mem:/f"] = "text";
  script.schema = arrow::schema({arrow::field("c", arrow::utf8())});
  script.read = [](const ns::ReadRequest& request) {
    const auto text = unwrap(unwrap(request.task.files()->OpenInputFile("mem:/f"))->Read(9))->ToString();
    return batch_of(array(arrow::utf8(), nlohmann::json::array({text}).dump()));
  };
  EXPECT_NE(source.call(1003, Builder().bytes(1, "mem:/f")), "");
  const auto plan =
      source.call(1004, Builder().message(1, ns::detail::encode_fields(script.schema->fields())));
  const auto range = Builder().bytes(2, Message(plan).bytes(1)).message(3, Builder().bytes(1, "mem:/f"));
  const auto read = [&](const Builder& offer) { return unwrap(Handle(14, range, offer).read()->Next()); };
  EXPECT_TRUE(read(store.lend())->column(0)->Equals(array(arrow::utf8(), R"(["text"])")));
  EXPECT_FAILS(read(Builder().bytes(1000, "\6")), "expected a local path or a file: URI");
  store.before = failing(MemoryFiles::Read);
  EXPECT_FAILS(read(store.lend()), "the store is down");
}

TEST_F(Lent, OnlyASourceThatDeclaresThemGetsTheHostsFiles) {
  EXPECT_EQ(Message(source.opened).repeated_int32(1000), std::vector({6, 9}));
  const Handle words(10, data_source("words"), store.lend());
  EXPECT_EQ(Message(words.opened).repeated_int32(1000), std::vector({6}));
  EXPECT_FAILS(words.call(1003, Builder().bytes(1, "mem:/f")), "expected the absolute path");
  const Handle scripted(10, data_source("scripted"), store.lend());
  EXPECT_FAILS(unwrap(script.files->GetFileInfo("mem:/f")), "lacks `.host_files`");
  EXPECT_EQ(store.requests[MemoryFiles::Status], 0);
}

TEST_F(Lent, LocalErrorsNameTheirCause) {
  EXPECT_FAILS(get(directory), "No such file or directory");
  put(directory + "/f", "");
  EXPECT_FAILS(put(directory + "/f/g", ""), directory + "/f");
  EXPECT_FAILS(get("file://elsewhere/a"), "on this machine");
  EXPECT_FAILS(get("file:/a%00b"), "holds a NUL");
  EXPECT_FALSE(exists("run:1"));
}

TEST(Locations, HaveASchemeAndASlash) {
  for (const char* location : {"s3a://b/k", "hdfs:/a", "jar:file:/a.zip!/b", "a+b.c-1://x"})
    EXPECT_TRUE(ns::is_location(location)) << location;
  for (const char* local : {"", "/a:/b", "FILE:///a", "c:/a", "run:1/a", "a/b://c", "1a://b", "s3:"})
    EXPECT_FALSE(ns::is_location(local)) << local;
}

}  // namespace file_system

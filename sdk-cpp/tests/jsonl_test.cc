#include "jsonl.h"

#include <thread>

namespace jsonl {

TEST_F(Jsonl, WritesEveryType) {
  constexpr auto micros = arrow::TimeUnit::MICRO;
  EXPECT_EQ(written(arrow::null(), "[null]"), "null ");
  EXPECT_EQ(written(arrow::float64(), "[0.1,-0.0,100,1e300,1.5e-7,NaN,-Inf]"),
            R"(0.1 -0.0 100.0 1.0E300 1.5E-7 "NaN" "-Infinity" )");
  EXPECT_EQ(written(arrow::decimal128(38, 2), R"(["-0.05","0.00","100000000000000000000000.50"])"),
            R"("-0.05" "0.00" "100000000000000000000000.50" )");
  EXPECT_EQ(written(arrow::utf8(), R"(["a long \"é\" \\ line\n\u001f",""])"),
            R"("a long \"é\" \\ line\n\u001F" "" )");
  EXPECT_EQ(written(arrow::binary(), R"(["a","ab","abc"])"), R"("YQ==" "YWI=" "YWJj" )");
  EXPECT_EQ(written(arrow::date32(), "[-1,2147483647,-719529]"),
            R"("1969-12-31" "+5881580-07-11" "-0001-12-31" )");
  EXPECT_EQ(written(arrow::timestamp(micros, "UTC"), "[-1,250000]"),
            R"("1969-12-31T23:59:59.999999Z" "1970-01-01T00:00:00.250Z" )");
  EXPECT_EQ(written(arrow::timestamp(micros), "[0]"), R"("1970-01-01T00:00:00" )");
  EXPECT_EQ(written(arrow::month_interval(), "[14,0]"), R"("P1Y2M" "P0D" )");
  EXPECT_EQ(written(arrow::duration(micros), "[5400000000,-500000,0]"), R"("PT1H30M" "PT-0.5S" "PT0S" )");
  EXPECT_EQ(written(arrow::month_day_nano_interval(), "[[1,2,3000000000]]"), R"("P1M2DT3S" )");
  EXPECT_EQ(written(arrow::map(arrow::int8(), arrow::list(arrow::boolean())), "[[[1,[true,null]]],null]"),
            R"([{"key":1,"value":[true,null]}] null )");
  EXPECT_EQ(data_files().size(), 1U);
}

TEST_F(Jsonl, WritesTimesOfEveryUnit) {
  using enum arrow::TimeUnit::type;
  EXPECT_EQ(written(arrow::timestamp(NANO, "Europe/Paris"), "[-9223372036854775808,1000,250000000]"),
            R"("1677-09-21T00:12:43.145224192Z" "1970-01-01T00:00:00.000001Z" "1970-01-01T00:00:00.250Z" )");
  EXPECT_EQ(written(arrow::timestamp(MILLI), "[-1]"), R"("1969-12-31T23:59:59.999" )");
  EXPECT_EQ(written(arrow::timestamp(SECOND), "[9223372036854775807]"), R"("+292277026596-12-04T15:30:07" )");
  EXPECT_EQ(written(arrow::duration(NANO), "[-1]"), R"("PT-0.000000001S" )");
  EXPECT_EQ(written(arrow::duration(SECOND), "[-9223372036854775808]"), R"("PT-2562047788015215H-30M-8S" )");
  EXPECT_EQ(written(arrow::time32(SECOND), "[0,30600,86400]"), R"("00:00:00" "08:30:00" "24:00:00" )");
  EXPECT_EQ(written(arrow::time64(NANO), "[86399999999999,null]"), R"("23:59:59.999999999" null )");
  EXPECT_FAILS(written(arrow::time32(MILLI), "[-1]"), "expected a time of day in 'c' but found -1 ms");
}

TEST_F(Jsonl, WritesArrowsOtherTypes) {
  using arrow::field;
  EXPECT_EQ(written(arrow::float16(), "[0.1,NaN]"), R"(0.099975586 "NaN" )");
  const auto wide = "[\"-0." + std::string(75, '0') + "1\",\"0." + std::string(76, '9') + "\"]";
  EXPECT_EQ(written(arrow::list(arrow::decimal256(76, 76)), "[" + wide + "]"), wide + " ");
  EXPECT_EQ(written(arrow::fixed_size_list(arrow::fixed_size_binary(2), 2), R"([null,["ab",null]])"),
            R"(null ["YWI=",null] )");
  const auto id = extension(field("item", arrow::fixed_size_binary(16)), "arrow.uuid");
  EXPECT_EQ(written(arrow::list(id), R"([["0123456789abcdé",null]])"),
            R"(["30313233-3435-3637-3839-61626364c3a9",null] )");
  EXPECT_EQ(written(extension(field("c", arrow::utf8()), "arrow.json"), R"(["{\"a\":1}"])"),
            R"("{\"a\":1}" )");
  const auto shredded =
      arrow::struct_({field("metadata", arrow::binary(), false), field("value", arrow::binary()),
                      field("typed_value", arrow::int8())});
  EXPECT_EQ(written(extension(field("c", shredded), "arrow.parquet.variant"), R"([["a",null,1]])"),
            R"({"metadata":"YQ==","value":null,"typed_value":1} )");
  EXPECT_EQ(written(extension(field("c", arrow::fixed_size_list(arrow::int8(), 1)),
                              "arrow.fixed_shape_tensor", R"({"shape":[1]})"),
                    "[[1]]"),
            "[1] ");
}

TEST_F(Jsonl, ReplaysAndAbortsRemoveOnlyTheirOwnFiles) {
  const auto first = outcome(0, {task("[1]", "q", 0), task("[]", "q", 0)});
  for (const int call : {11, 11, 12}) writer("q").call(call, first);
  writer("q", 1).call(11, outcome(0, {task("[2]", "q", 0)}));
  writer("q").call(11, outcome(1, {}));
  writer("q").call(11, outcome(1, {task("[3]", "q", 1)}));
  writer().call(12, outcome(-1, {task("[4]")}));
  EXPECT_EQ(values(), "1 ");
  EXPECT_EQ(data_files().size(), 1U);
}

TEST_F(Jsonl, AFileIsHiddenUntilItsWriteCommits) {
  const auto message = task("[1]");
  const auto staged = data_files().at(0);
  EXPECT_TRUE(staged.filename().string().starts_with('.'));
  EXPECT_NE(staged.extension(), ".jsonl");
  writer().call(11, outcome(-1, {message}));
  EXPECT_EQ(values(), "1 ");
  EXPECT_FALSE(fs::exists(staged));
}

TEST_F(Jsonl, AnAbortRemovesTheFileOfATaskThatCommitsAfterIt) {
  const auto other = task("[1]", "q", 0);
  const auto failing = writer("q");
  const Handle late(15, Builder().bytes(2, failing.ask(6)).integer(3, 0));
  late.write(batch_of(array(arrow::int64(), "[2]")));
  failing.call(12, outcome(0, {""}));
  late.call(13);
  writer("q").call(11, outcome(0, {other}));
  EXPECT_EQ(values(), "1 ");
  EXPECT_EQ(data_files().size(), 1U);
}

TEST_F(Jsonl, ACommitRemovesTheFilesOfLostAttemptsButNotThoseOfAnotherEpoch) {
  const auto open = writer("q");
  task_of(open, "[1]", 0);
  const auto retry = task_of(open, "[2]", 0);
  const auto next = task_of(open, "[3]", 1);
  open.call(11, outcome(0, {retry}));
  writer("q").call(11, outcome(1, {next}));
  EXPECT_EQ(values(), "2 3 ");
  EXPECT_EQ(data_files().size(), 2U);
}

TEST_F(Jsonl, ACommitThatFailedAfterItsRenamesShowsNothingAndCanBeRepeatedOrAborted) {
  const auto repeated = outcome(-1, {task("[1]")});
  const auto aborted = outcome(-1, {task("[2]")});
  fs::create_directories(directory / "_manifest.spare" / "obstacle");
  EXPECT_FAILS(writer().call(11, repeated), "_manifest.spare");
  EXPECT_FAILS(writer().call(11, aborted), "_manifest.spare");
  for (const auto& file : data_files()) EXPECT_EQ(file.extension(), ".tmp");
  fs::remove_all(directory / "_manifest.spare");
  writer().call(11, repeated);
  writer().call(12, aborted);
  EXPECT_EQ(values(), "1 ");
  EXPECT_EQ(data_files().size(), 1U);
}

TEST_F(Jsonl, AnOverwriteRefusesFilesOutsideTheManifest) {
  commit(1);
  const auto open = writer("", 1);
  const auto overwrite = outcome(-1, {task_of(open, "[2]", -1)});
  for (const std::string name : {"old.jsonl", "part-00000.json"}) {
    std::ofstream(directory / name) << "{}\n";
    EXPECT_FAILS(writer("", 1), name + "\" is not in its manifest");
    fs::remove(directory / name);
  }
  std::ofstream(directory / "part-0.jsonl") << "{}\n";
  EXPECT_FAILS(open.call(11, overwrite), "part-0.jsonl\" is not in its manifest");
  EXPECT_EQ(values(), "1 ");
  fs::rename(directory / "part-0.jsonl", directory / "_mine");
  open.call(11, overwrite);
  EXPECT_EQ(values(), "2 ");
  EXPECT_TRUE(fs::exists(directory / "_mine"));
}

TEST_F(Jsonl, TablesThatWouldNotShowTheRowsAreRefused) {
  for (const auto& [name, message] : Settings{{"k=1", "partitioned by directories such as 'k=1'"},
                                              {"_spark_metadata", "/_spark_metadata\""}}) {
    fs::create_directories(directory / name);
    for (const int mode : {0, 1}) EXPECT_FAILS(writer("", mode), message);
    fs::remove(directory / name);
    EXPECT_TRUE(fs::is_empty(directory));
  }
}

TEST_F(Jsonl, APartitionOfATableWithALogIsRefused) {
  fs::create_directories(directory / "_delta_log");
  const auto source = data_source("cpp_jsonl", {{"path", (directory / "k=1").string()}});
  EXPECT_FAILS(Handle(13, coordinator(source, schema)), "/_delta_log\"");
  EXPECT_FALSE(fs::exists(directory / "k=1"));
}

TEST_F(Jsonl, ARepeatedOrFailedOverwriteLosesNothing) {
  const auto lost = outcome(-1, {task("[9]")});
  fs::remove(data_files().at(0));
  const auto overwrite = outcome(-1, {task("[1]")});
  writer("", 1).call(11, overwrite);
  writer().call(11, outcome(-1, {task("[2]")}));
  writer("", 1).call(11, overwrite);
  EXPECT_FAILS(writer("", 1).call(11, lost), "is missing");
  EXPECT_EQ(values(), "1 2 ");
}

TEST_F(Jsonl, TwoQueriesShareADirectory) {
  const auto run = [&](const std::string& query) {
    for (int epoch = 0; epoch < 20; ++epoch)
      writer(query).call(11, outcome(epoch, {task("[" + query + "]", query, epoch)}));
  };
  std::thread other(run, "1");
  run("2");
  other.join();
  EXPECT_EQ(std::ranges::count(values(), '1'), 20);
  EXPECT_EQ(std::ranges::count(values(), '2'), 20);
}

TEST_F(Jsonl, ADamagedManifestIsLeftAlone) {
  const auto request = outcome(-1, {task("[1]")});
  const auto open = writer("", 1);
  const Settings damages{
      {"", "parse error"},
      {R"({"version":1,"files":[)", "parse error"},
      {R"({"version":3})", "expected version 1 or 2 but found 3"},
      {R"({"version":1,"files":["../a.jsonl"],"epochs":{}})", "not the name of a .jsonl file"},
      {R"({"version":1,"files":[],"files":[],"epochs":{}})", "stands twice"},
      {R"({"version":1,"files":[],"epochs":{"q":1.5}})", "expected an epoch"}};
  for (const auto& [text, message] : damages) {
    std::ofstream(directory / "_manifest.json") << text;
    EXPECT_FAILS(open.call(11, request), message);
    EXPECT_FAILS(open.call(12, request), message);
    EXPECT_EQ(text_of(directory / "_manifest.json"), text);
  }
  std::ofstream(directory / "_manifest.json")
      << "\xEF\xBB\xBF{\r\n\"epochs\": {}, \"files\": [], \"version\": 1}\r\n";
  open.call(11, request);
  EXPECT_EQ(values(), "1 ");
}

}  // namespace jsonl

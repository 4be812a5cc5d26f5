#include <arrow/extension/uuid.h>

#include "host.h"

namespace pushdown {

using arrow::field;
using Numbers = std::vector<int>;

const auto x = field("x", arrow::float32(), false);
const auto y = field("y", arrow::decimal128(5, 2), false);
const auto id = field("id", arrow::int32(), false);
const Schema table = arrow::schema({id, field("point", arrow::struct_({x, y}))});

/// An OpenRequestCompanion that offers Arrow's types and the extensions 10 to 16.
Builder offer() { return Builder().bytes(1000, "\6\7\12\13\14\15\16\17\20"); }

Builder path(const Strings& names) {
  Builder message;
  for (const auto& name : names) message.bytes(1, name);
  return message;
}

Handle planner(const Builder& companion = offer(), const Settings& options = {},
               const std::string& source = "shop") {
  return {11, coordinator(data_source(source, options), table), companion};
}

bool push(const Handle& handle, int call, const Builder& request) {
  return Message(handle.call(call, request)).boolean(1);
}

/// What the reader of a partition is asked for.
ns::ReadRequest asked(const std::string& state, const Builder& partition, const Builder& companion) {
  std::optional<ns::ReadRequest> seen;
  script.read = [&](const ns::ReadRequest& request) {
    seen = request;
    return arrow::RecordBatchVector();
  };
  Handle(14, Builder(partition).bytes(2, state), companion).read();
  script.read = nullptr;
  return seen.value();
}

ns::ReadRequest asked(const Handle& scan, const Builder& companion = offer()) {
  const auto partition = Builder().bytes(3, scan.ask(5));
  return asked(scan.ask(6), partition, companion);
}

Builder aggregate(int function, const Strings& column) {
  return Builder().integer(1, function).message(2, path(column));
}

Builder top_n(int limit, const Strings& column = {"id"}) {
  return Builder().message(1, Builder().message(1, path(column)).boolean(2, true)).integer(2, limit);
}

TEST(Pushdown, IsInForceOnlyWhereBothSidesHaveIt) {
  const auto listed = [](const std::string& source) {
    return Message(Handle(10, data_source(source), offer()).opened).repeated_int32(1000);
  };
  EXPECT_EQ(listed("shop"), Numbers({6, 7, 10, 11, 12, 13, 14, 15, 16}));
  EXPECT_EQ(listed("mall"), Numbers({6, 7, 10, 11, 13, 14, 15, 16}));
  EXPECT_EQ(listed("typed"), Numbers({6, 7}));
  for (int call = 1006; call <= 1012; ++call) EXPECT_FAILS(planner({}).call(call), "not in force");
}

TEST(Pushdown, ComesInTheContractsOrder) {
  const auto aggregated = planner();
  EXPECT_TRUE(push(aggregated, 1010, Builder().message(1, path({"id"}))));
  for (const int call : {2, 3, 4, 1009, 1010, 1011}) EXPECT_FAILS(aggregated.call(call), "in that order");
  const auto sorted = planner();
  EXPECT_TRUE(push(sorted, 1011, top_n(1)));
  for (const int call : {2, 3, 1010, 1011}) EXPECT_FAILS(sorted.call(call), "in that order");
}

TEST(Pushdown, ThatIsDeclinedLeavesTheScanAsItWas) {
  const auto scan = planner(offer(), {{"declines", ""}});
  EXPECT_FALSE(push(scan, 1010, Builder().message(2, aggregate(2, {"id"}))));
  EXPECT_FALSE(push(scan, 1011, top_n(3)));
  EXPECT_FALSE(
      push(scan, 1009,
           Builder().message(1, ns::detail::encode_fields({id, field("point", arrow::struct_({y}))}))));
  const auto request = asked(scan).scan;
  EXPECT_TRUE(request.schema->Equals(table));
  EXPECT_FALSE(request.aggregation || request.top_n);
}

TEST(Aggregates, HaveTheContractsColumns) {
  const auto scan = planner();
  EXPECT_TRUE(push(scan, 1010,
                   Builder()
                       .message(1, path({"id"}))
                       .message(2, Builder().integer(1, 1))
                       .message(2, aggregate(1, {"point"}))
                       .message(2, aggregate(2, {"point", "x"}))
                       .message(2, aggregate(3, {"id"}))
                       .message(2, aggregate(4, {"id"}))
                       .message(2, aggregate(4, {"point", "x"}))
                       .message(2, aggregate(4, {"point", "y"}))));
  const auto request = asked(scan).scan;
  EXPECT_EQ(request.schema->ToString(),
            "group_0: int32\naggregate_0: int64 not null\naggregate_1: int64 not null\naggregate_2: float\n"
            "aggregate_3: int32\naggregate_4: decimal128(38, 0)\naggregate_5: double\naggregate_6: "
            "decimal128(38, 2)");
  EXPECT_EQ(request.projection, Numbers({0, 1}));
  EXPECT_EQ(request.aggregation->aggregates[0], ns::Aggregate{});
  EXPECT_EQ(request.aggregation->aggregates[2],
            (ns::Aggregate{ns::Aggregate::Function::Min, {"point", "x"}}));
  EXPECT_EQ(ns::ScanRequest(table).aggregated({.group_by = {{"point", "y"}}}).projection, Numbers({1}));
}

TEST(Aggregates, OfAnUnknownFunctionAreDeclinedAndOfABadColumnAreAnError) {
  const auto one = [](const Builder& function) {
    return push(planner(), 1010, Builder().message(2, function));
  };
  EXPECT_FALSE(one(aggregate(257, {"id"})));
  EXPECT_FALSE(one(aggregate(0, {"id"})));
  EXPECT_FALSE(one(Builder().integer(1, 2)));
  EXPECT_FAILS(one(aggregate(2, {"z"})), "no column 'z'");
  EXPECT_FAILS(one(aggregate(1, {})), "has no name");
  EXPECT_FAILS(one(aggregate(4, {"point"})), "'point' cannot be summed");
}

TEST(TopN, ReachesTheReader) {
  EXPECT_FAILS(planner().call(1011, top_n(0)), "a limit of 1 or more");
  EXPECT_FAILS(planner().call(1011, top_n(1, {"id", "z"})), "'id' is not a struct");
  const auto scan = planner();
  EXPECT_TRUE(push(scan, 1011, top_n(3, {"point", "x"})));
  const auto request = asked(scan).scan;
  EXPECT_EQ(request.top_n.value().order,
            (std::vector<ns::SortKey>{{.column = {"point", "x"}, .descending = true}}));
  EXPECT_EQ(request.top_n.value().limit, 3);
  EXPECT_FALSE(request.limit);
}

TEST(NestedFields, ReachTheReader) {
  const auto pruned = arrow::schema({field("point", arrow::struct_({y}))});
  const auto basic = Builder().message(1, ns::detail::encode_fields(pruned->fields()));
  EXPECT_FAILS(planner().call(1009, basic), "not those of the selected columns");
  for (const auto& fields : {basic, Builder().message(2, ns::detail::encode_arrow_schema(*pruned))}) {
    const auto scan = planner();
    EXPECT_TRUE(push(scan, 4, path({"point"})));
    EXPECT_TRUE(push(scan, 1009, fields));
    const auto request = asked(scan).scan;
    EXPECT_TRUE(request.schema->Equals(pruned) && request.table_schema->Equals(table));
    EXPECT_EQ(request.projection, Numbers({1}));
  }
}

Builder with_hints(const Builder& keys, Builder companion = offer()) {
  return companion.message(1006, Builder()
                                     .bytes(1, "from a later host")
                                     .bytes(1, predicate(">", "id", "int", 1))
                                     .message(2, Builder(keys).message(1, path({"id"}))));
}

TEST(RuntimeFilters, AreOnTheColumnsThatTheSourceNames) {
  EXPECT_EQ(planner().call(1012), Builder().message(1, path({"id"})).message(1, path({"point"})).str());
  EXPECT_EQ(planner(offer(), {}, "mall").call(1012), Builder().message(1, path({"point", "x"})).str());
}

TEST(RuntimeFilters, ReachOnlyAReaderOfAllRows) {
  const auto keys = Builder().bytes(2, std::string(8, '\377') + "\2\1" + std::string(6, '\0'));
  const auto hints = asked(planner(), with_hints(keys)).runtime_filters;
  EXPECT_EQ(hints.predicates.size(), 1U);
  EXPECT_EQ(hints.key_sets.at(0).column(), Strings({"id"}));
  EXPECT_EQ(hints.key_sets.at(0).integers(), (std::vector<std::int64_t>{-1, 258}));
  const auto words = with_hints(Builder().bytes(3, "").bytes(3, "a"));
  EXPECT_EQ(asked(planner(), words).runtime_filters.key_sets.at(0).binaries(), Strings({"", "a"}));
  EXPECT_FAILS(asked(planner(), with_hints(Builder().bytes(2, "odd"))), "integers of 8 bytes");

  const auto has_none = [](const ns::ReadRequest& request) {
    return request.runtime_filters.predicates.empty() && request.runtime_filters.key_sets.empty();
  };
  EXPECT_TRUE(has_none(asked(planner(), with_hints(keys, {}))));
  EXPECT_TRUE(has_none(asked(planner(offer(), {}, "typed"), with_hints(keys))));
  for (const auto& [call, request] : {std::pair{3, Builder().integer(1, 5)}, {1010, {}}, {1011, top_n(3)}}) {
    const auto scan = planner();
    EXPECT_TRUE(push(scan, call, request));
    EXPECT_TRUE(has_none(asked(scan, with_hints(keys)))) << call;
  }
}

std::string kept(const ns::Batch& batch, const ns::RuntimeFilters& hints) {
  const auto wanted = ns::Filter({}, *batch->schema(), hints).evaluate(*batch);
  std::string flags;
  for (std::int64_t row = 0; row < wanted->length(); ++row) flags += wanted->Value(row) ? '1' : '0';
  return flags;
}

std::string kept(const std::shared_ptr<arrow::Array>& values, const std::vector<std::int64_t>& keys) {
  return kept(batch_of(values), {.key_sets = {ns::KeySet::of_integers({"c"}, keys)}});
}

TEST(RuntimeFilters, AKeySetKeepsExactlyItsKeys) {
  const auto longs = array(arrow::int64(), "[-9223372036854775808,-1,null,0,7,9223372036854775807]");
  EXPECT_EQ(kept(longs, {7, 0, 7}), "000110");
  EXPECT_EQ(kept(longs, {INT64_MAX - 1, INT64_MAX}), "000001");
  EXPECT_EQ(kept(longs, {INT64_MIN, INT64_MAX, 0}), "100101");
  EXPECT_EQ(kept(longs, {}), "000000");
  EXPECT_EQ(kept(longs->Slice(3), {7}), "010");
  EXPECT_EQ(kept(longs->Slice(0, 0), {7}), "");
  EXPECT_EQ(kept(array(arrow::int8(), "[1,2]"), {258, 1}), "10");
  EXPECT_EQ(kept(array(arrow::date32(), "[258,3]"), {258}), "10");
  EXPECT_EQ(kept(array(arrow::timestamp(arrow::TimeUnit::MILLI), "[1,2]"), {2}), "01");
  EXPECT_EQ(kept(array(arrow::decimal128(30, 1), R"(["1844674407370955161.8","0.2","-0.2"])"), {2, -2}),
            "011");

  const auto words = array(arrow::dictionary(arrow::int8(), arrow::utf8()), R"(["",null,"é","b"])");
  EXPECT_EQ(kept(batch_of(words), {.key_sets = {ns::KeySet::of_binaries({"c"}, {"é", "a", ""})}}), "1010");
}

TEST(RuntimeFilters, ThatCannotBeBoundAreLeftOut) {
  const auto words = array(arrow::utf8(), R"(["a","A",null])");
  EXPECT_EQ(kept(words, {2}), "111");
  const ns::RuntimeFilters hints{
      {ns::parse_predicate(predicate("=", "missing", "int", 1)),
       ns::parse_predicate(predicate("<", "c", "string", "z"))},
      {ns::KeySet::of_binaries({}, {"b"}), ns::KeySet::of_binaries({"c"}, {"a", "zz"})}};
  EXPECT_EQ(kept(batch_of(words), hints), "100");
  EXPECT_EQ(kept(batch_of(words), {hints.predicates}), "110");
  const auto collation = arrow::key_value_metadata({ns::collation_key}, {"UTF8_LCASE"});
  const auto blind = arrow::schema({field("c", arrow::utf8(), true, collation)});
  EXPECT_EQ(kept(arrow::RecordBatch::Make(blind, 3, {words}), hints), "111");
}

/// The ScanLayout that a host gets, if it asks for the column `c` in this type.
std::string sent(const ns::Layout& layout, const std::shared_ptr<arrow::DataType>& type,
                 Builder companion = offer()) {
  script = {.layout = layout};
  const auto schema = arrow::schema({field("c", type)});
  const Handle scan(11, coordinator(data_source("shop"), schema),
                    companion.message(1002, ns::detail::encode_arrow_schema(*schema)));
  return std::string(Message(scan.send(Builder().message(5, {}))).bytes(1102));
}

std::string sent_key(const std::shared_ptr<arrow::Scalar>& value,
                     const std::shared_ptr<arrow::DataType>& type) {
  const auto layout = sent({.key_columns = {"c"}, .partitions = {{.key_values = {value}}}}, type);
  return std::string(Message(layout).message(3).repeated_bytes(4).at(0));
}

TEST(Layouts, HaveSizesHostsAndAnOrder) {
  const ns::Layout layout{.order = {{.column = {"c"}, .nulls_first = true}},
                          .partitions = {{.size = {.rows = 0, .bytes = UINT64_MAX}, .hosts = {"a", "b"}}}};
  EXPECT_EQ(sent(layout, arrow::int8()),
            Builder()
                .message(2, Builder().message(1, path({"c"})).boolean(2, false).boolean(3, true))
                .message(3, Builder().integer(1, 0).integer(2, INT64_MAX).bytes(3, "a").bytes(3, "b"))
                .str());
  EXPECT_EQ(sent(layout, arrow::int8(), {}), "");
  EXPECT_EQ(sent({}, arrow::int8()), "");
}

TEST(Layouts, KeysComeBackAsTheSameLiterals) {
  using enum arrow::TimeUnit::type;
  for (const auto& values :
       {array(arrow::boolean(), "[true,false]"), array(arrow::int8(), "[-1]"), array(arrow::int16(), "[2]"),
        array(arrow::int32(), "[-2147483648]"), array(arrow::int64(), "[9223372036854775807]"),
        array(arrow::float32(), "[0.1]"), array(arrow::float64(), "[-1e300]"),
        array(arrow::decimal128(12, 10), R"(["-0.0000000005","0.0000000000","12.5000000000"])"),
        array(arrow::decimal128(2, 0), R"(["-10"])"), array(arrow::utf8(), R"(["\"é\n",""])"),
        array(arrow::binary(), R"(["\u0000é","a"])"), array(arrow::date32(), "[-3]"),
        array(arrow::timestamp(MICRO, "UTC"), "[4]"), array(arrow::timestamp(NANO), "[5]"),
        array(arrow::time32(MILLI), "[6]"), array(arrow::time64(MICRO), "[7]")}) {
    for (std::int64_t row = 0; row < values->length(); ++row) {
      const auto value = ns::unwrap(values->GetScalar(row));
      const auto json = sent_key(value, values->type());
      EXPECT_TRUE(ns::parse_predicate(json).literal->Equals(*value)) << json;
    }
  }
  EXPECT_EQ(sent_key(arrow::MakeNullScalar(arrow::null()), arrow::int8()), "");
}

TEST(Layouts, AKeyTakesTheTypeThatTheHostAskedFor) {
  using enum arrow::TimeUnit::type;
  const auto nanos = [](std::int64_t count) { return std::make_shared<arrow::TimestampScalar>(count, NANO); };
  EXPECT_EQ(sent_key(nanos(2000), arrow::timestamp(MICRO)),
            R"({"type":"literal","dataType":"timestamp_ntz","value":2})");
  const auto bytes = std::make_shared<arrow::FixedSizeBinaryScalar>("0123456789jklmé");
  EXPECT_EQ(sent_key(bytes, arrow::extension::uuid()),
            R"({"type":"literal","dataType":"uuid","value":"30313233-3435-3637-3839-6a6b6c6dc3a9"})");
  EXPECT_EQ(ns::parse_predicate(sent_key(bytes, bytes->type)).literal->type, arrow::binary());
  EXPECT_FAILS(sent_key(nanos(2001), arrow::timestamp(MICRO)), "the key 'c'");
  EXPECT_FAILS(sent_key(arrow::MakeScalar("a"), arrow::int8()),
               "the key 'c': expected int8 but found string");
}

TEST(Layouts, ThatDoNotFitThePlanAreRefused) {
  EXPECT_FAILS(sent({.key_columns = {"c"}}, arrow::int8()), "attributes of 1 partitions but found 0");
  EXPECT_FAILS(sent({.partitions = {{}, {}}}, arrow::int8()), "attributes of 1 partitions but found 2");
  EXPECT_FAILS(sent({.key_columns = {"c"}, .partitions = {{}}}, arrow::int8()), "expected 1 key values");
  EXPECT_FAILS(sent({.key_columns = {"z"}, .partitions = {{}}}, arrow::int8()), "no column 'z'");
  EXPECT_FAILS(sent_key(nullptr, arrow::int8()), "a null pointer");
  EXPECT_FAILS(sent_key(arrow::MakeScalar(std::nan("")), arrow::float64()), "cannot be NaN");
  script = {};
}

TEST(Catalogs, ListAndFindTables) {
  const Handle shop(10, data_source("shop"), offer());
  EXPECT_EQ(shop.call(1006), Builder().message(1, {}).str());
  EXPECT_EQ(Handle(10, data_source("mall"), offer()).call(1006),
            Builder().message(1, path({"a", "b.c"})).message(1, path({"d"})).str());
  EXPECT_EQ(shop.call(1007, Builder().message(1, path({"a.b", ""}))), path({"a.b", ""}).str());
  const auto found = shop.call(1008, Builder().message(1, path({"a"})).bytes(2, "T"));
  EXPECT_TRUE(Message(found).boolean(1));
  EXPECT_EQ(Message(found).bytes(2), Builder().bytes(1, "table").bytes(2, "a/T").str());
  EXPECT_EQ(shop.call(1008, Builder().bytes(2, "T")), "");
}

const Settings login{{"password", "open sesame"}, {"user", "ali"}};
const Settings secret{{"password", "open sesame"}};

/// The states of a scan, a stream, a write and a read of files.
Strings states(const Builder& companion) {
  const auto source = data_source("shop", login);
  const Handle stream(12, coordinator(source, table), companion);
  stream.call(9, Builder().bytes(1, "0").bytes(2, "1"));
  const auto files = Handle(10, source, companion).call(1004);
  return {planner(companion, login).ask(6), stream.ask(6),
          Handle(13, coordinator(source, table), companion).ask(6), std::string(Message(files).bytes(1))};
}

Settings writers_secrets(const std::string& state, const Builder& companion) {
  const Handle writer(15, Builder().bytes(2, state).integer(3, -1), companion);
  return script.secrets.entries();
}

TEST(Secrets, ComeFromAHostWithTheExtension) {
  const Handle source(10, data_source("shop"), offer());
  EXPECT_EQ(Message(source.opened).repeated_bytes(1003),
            (std::vector<std::string_view>{"password", "pin", "token"}));
  const auto all = states(offer());
  for (const auto& state : all) EXPECT_EQ(state.find("sesame"), std::string::npos);
  const auto supplied = offer().message(1007, Builder().bytes(1, "password").bytes(2, "new"));
  EXPECT_EQ(asked(planner(offer(), login)).task.secrets().entries(), Settings());
  EXPECT_EQ(asked(planner(offer(), login), supplied).task.secrets().get("PASSWORD"), "new");
  EXPECT_EQ(writers_secrets(all[2], supplied), (Settings{{"password", "new"}}));
}

TEST(Secrets, ComeWithTheStateUnderAnyOtherHost) {
  EXPECT_EQ(Message(Handle(10, data_source("shop", login)).opened).one_of(1000, 1003), 0);
  EXPECT_EQ(asked(planner({}, login), {}).task.secrets().entries(), secret);
  const auto all = states(with_arrow_types());
  EXPECT_EQ(asked(all[1], Builder().bytes(3, "\1\1"), {}).task.secrets().entries(), secret);
  EXPECT_EQ(writers_secrets(all[2], {}), secret);
  const auto range = Builder().message(3, Builder().bytes(1, "/a"));
  EXPECT_EQ(asked(all[3], range, with_arrow_types()).task.secrets().entries(), secret);
}

TEST(Secrets, AreInNoErrorOrLogOfAnOpen) {
  using namespace std::string_literals;
  const auto source = data_source(
      "shop", {{"PASSWORD", "pass\0word"s}, {"pin", "pass"}, {"token", ""}, {"echo", "pass\0word, pass."s}});
  for (const auto& companion : {offer(), Builder()}) {
    EXPECT_FAILS(Handle(10, source, companion), "the shop refuses <password>, <pin>.");
    EXPECT_EQ(std::exchange(logged, ""), "the shop logs <password>, <pin>.");
  }
  ns::log(ns::Level::Info, "a later pass");
  EXPECT_EQ(logged, "a later pass");
}

TEST(Range, AggregatesEachPartitionFromItsEnds) {
  const auto ids = arrow::schema({field("id", arrow::int64(), false)});
  const auto range = [&](const Settings& options) {
    return Handle(11, coordinator(data_source("cpp_range", options), ids), offer());
  };
  const auto bounds = Builder().message(2, aggregate(2, {"id"})).message(2, aggregate(3, {"id"}));
  const auto all = Builder(bounds).message(2, Builder().integer(1, 1));
  const auto scan = range({{"end", "10"}, {"partitions", "2"}});
  scan.call(2, Builder().bytes(1, predicate(">", "id", "int", 2)));
  EXPECT_TRUE(push(scan, 1010, all));
  Strings rows;
  for (const auto& batch : read_plan(scan, scan.call(5)))
    rows.push_back(ns::unwrap(ns::unwrap(batch->ToStructArray())->GetScalar(0))->ToString());
  EXPECT_EQ(rows, Strings({"{aggregate_0:int64 = 3, aggregate_1:int64 = 5, aggregate_2:int64 = 3}",
                           "{aggregate_0:int64 = 6, aggregate_1:int64 = 9, aggregate_2:int64 = 4}"}));
  EXPECT_FALSE(push(range({}), 1010, Builder().message(2, aggregate(4, {"id"}))));
  EXPECT_FALSE(push(range({}), 1010, Builder(bounds).message(1, path({"id"}))));

  const auto widest = range({{"start", "-1"}, {"end", "9223372036854775807"}});
  EXPECT_TRUE(push(widest, 1010, all));
  EXPECT_FAILS(read_plan(widest, widest.call(5)), "does not fit in a bigint");
}

}  // namespace pushdown

#include <arrow/extension/json.h>
#include <arrow/extension/uuid.h>

#include "host.h"

namespace arrow_types {

using arrow::field;
using enum arrow::TimeUnit::type;
using Array = std::shared_ptr<arrow::Array>;
using Field = std::shared_ptr<arrow::Field>;
using Type = std::shared_ptr<arrow::DataType>;

/// An ArrowField as text, such as `c:+l(item:i?)?`.
std::string spell(const Message& message) {
  auto text = ns::detail::concatenate(message.bytes(1), ":", message.bytes(2));
  for (const auto entry : message.repeated_bytes(4))
    text += ns::detail::concatenate("{", Message(entry).bytes(1), "=", Message(entry).bytes(2), "}");
  for (const auto child : message.repeated_bytes(5)) text += "(" + spell(Message(child)) + ")";
  return message.boolean(3) ? text + "?" : text;
}

std::string infer(const std::string& source, const Field& column, const Builder& offer) {
  script = {.schema = arrow::schema({column})};
  return Handle(10, data_source(source), offer).send(Builder().message(1, {}));
}

std::string inferred(const Field& column) {
  return spell(Message(infer("typed", column, with_arrow_types())).message(1101).message(1));
}

Array received(const Array& sent, const Field& wanted) {
  script = {.read = [&](const ns::ReadRequest& request) {
    EXPECT_TRUE(request.scan.schema->field(0)->Equals(wanted, true)) << request.scan.schema->ToString(true);
    return batch_of(sent);
  }};
  const auto schema = arrow::schema({wanted});
  const Handle planner(11, coordinator(data_source("typed"), schema), with_arrow_types(schema));
  return read_plan(planner, planner.call(5)).at(0)->column(0);
}

Array received(const Type& from, const std::string& json, const Type& to) {
  return received(array(from, json), field("c", to));
}

/// Also for every slice.
void expect_converted(const Type& from, const std::string& json, const Type& to, const std::string& result) {
  const auto sent = array(from, json);
  for (std::int64_t offset = 0; offset <= sent->length(); ++offset) {
    const auto found = received(sent->Slice(offset), field("c", to));
    ns::check(found->ValidateFull());
    EXPECT_TRUE(found->Equals(array(to, result)->Slice(offset), arrow::EqualOptions().nans_equal(true)))
        << *from << " as " << *to << found->ToString();
    EXPECT_FALSE(ns::detail::has_offset(*found->data())) << *from;
  }
}

void expect_both_ways(const Type& one, const std::string& json, const Type& other, const std::string& same) {
  expect_converted(one, json, one, json);
  expect_converted(one, json, other, same);
  expect_converted(other, same, one, json);
}

TEST(ArrowTypes, AreInferredWithoutTheirEncodings) {
  EXPECT_EQ(inferred(field("c", arrow::timestamp(NANO, "Europe/Paris"), false)), "c:tsn:Europe/Paris");
  EXPECT_EQ(inferred(field("c", arrow::dictionary(arrow::int8(), arrow::time32(MILLI)))), "c:ttm?");
  EXPECT_EQ(inferred(field("c", arrow::fixed_size_list(arrow::uint8(), 2))), "c:+w:2(item:s?)?");
  EXPECT_EQ(inferred(field("c", arrow::large_list(arrow::float16()))), "c:+l(item:e?)?");
  EXPECT_EQ(inferred(field("c", arrow::decimal256(38, 2))), "c:d:38,2?");
  EXPECT_EQ(inferred(field("c", arrow::decimal128(38, -2))), "c:d:40,0,256?");
  EXPECT_EQ(inferred(field("c", arrow::decimal256(76, -1))), "c:?");
  EXPECT_EQ(inferred(field("c", arrow::list(arrow::dense_union({field("a", arrow::int8())})))), "c:?");
}

TEST(ArrowTypes, KeepExtensionsAndMetadataThatIsText) {
  EXPECT_EQ(
      inferred(field("c", arrow::map(arrow::int8(), arrow::extension::uuid()))),
      "c:+m(entries:+s(key:c)(value:w:16{ARROW:extension:metadata=}{ARROW:extension:name=arrow.uuid}?))?");
  EXPECT_EQ(
      inferred(field("c", arrow::dictionary(arrow::int8(), arrow::extension::json(arrow::utf8_view())))),
      "c:u{ARROW:extension:metadata=}{ARROW:extension:name=arrow.json}?");
  EXPECT_EQ(inferred(field("c", arrow::int8(), arrow::key_value_metadata({"unit", "raw"}, {"µs", "\377"}))),
            "c:c{unit=µs}?");
  EXPECT_EQ(inferred(extension(field("c", arrow::int8()), "pickled", "\200")), "c:c?");
}

TEST(ArrowTypes, ChangeNothingUnlessBothSidesHaveThem) {
  const auto nanos = field("c", arrow::timestamp(NANO), arrow::key_value_metadata({"a"}, {"b"}));
  const auto basic = infer("scripted", field("c", arrow::timestamp(MICRO)), {});
  EXPECT_EQ(infer("scripted", nanos, with_arrow_types()), basic);
  EXPECT_EQ(infer("typed", nanos, {}), basic);
  EXPECT_EQ(Message(infer("typed", nanos, with_arrow_types())).bytes(1), Message(basic).bytes(1));

  const auto schema = arrow::schema({nanos});
  script = {.read = [](const ns::ReadRequest& request) {
    EXPECT_TRUE(request.scan.schema->field(0)->Equals(field("c", arrow::timestamp(MICRO)), true));
    return batch_of(array(arrow::timestamp(NANO), "[2000]"));
  }};
  const Handle unwilling(11, coordinator(data_source("scripted"), schema), with_arrow_types(schema));
  const Handle unoffered(11, coordinator(data_source("typed"), schema),
                         Builder().message(1002, ns::detail::encode_arrow_schema(*schema)));
  for (const auto* planner : {&unwilling, &unoffered}) {
    EXPECT_EQ(planner->opened, "");
    EXPECT_TRUE(read_plan(*planner, planner->call(5))
                    .at(0)
                    ->column(0)
                    ->Equals(array(arrow::timestamp(MICRO), "[2]")));
  }
}

TEST(ArrowTypes, ConvertExactlyToAndFromTheirBasicForms) {
  expect_both_ways(arrow::timestamp(NANO, "+02:00"), "[-1000,null,2000]", arrow::timestamp(MICRO, "UTC"),
                   "[-1,null,2]");
  expect_both_ways(arrow::duration(SECOND), "[null,-1]", arrow::duration(MICRO), "[null,-1000000]");
  expect_both_ways(arrow::time32(SECOND), "[86399,null]", arrow::time64(NANO), "[86399000000000,null]");
  expect_both_ways(arrow::float16(), "[1.5,null,NaN,-Inf]", arrow::float32(), "[1.5,null,NaN,-Inf]");
  const auto pairs = R"(["ab",null,"cd"])";
  expect_both_ways(arrow::fixed_size_binary(2), pairs, arrow::binary(), pairs);
  expect_converted(arrow::binary_view(), pairs, arrow::fixed_size_binary(2), pairs);
  expect_converted(arrow::large_binary(), pairs, arrow::fixed_size_binary(2), pairs);
  expect_both_ways(arrow::decimal256(50, 2), R"(["-1.50",null])", arrow::decimal128(3, 1),
                   R"(["-1.5",null])");
  const auto fixed = arrow::fixed_size_list(arrow::timestamp(MILLI), 2);
  const auto lists = "[[1,2],null,[3,null]]";
  expect_both_ways(fixed, lists, arrow::list(field("item", arrow::timestamp(MICRO))),
                   "[[1000,2000],null,[3000,null]]");
  expect_converted(arrow::list_view(arrow::timestamp(MILLI)), lists, fixed, lists);
  expect_converted(arrow::large_list(arrow::timestamp(MILLI)), lists, fixed, lists);
}

TEST(ArrowTypes, AreNeverRounded) {
  EXPECT_FAILS(received(arrow::timestamp(NANO), "[1]", arrow::timestamp(MICRO)), "column 'c': Casting");
  EXPECT_FAILS(received(arrow::timestamp(MICRO), "[9300000000000000]", arrow::timestamp(NANO)),
               "out of bounds");
  EXPECT_FAILS(received(arrow::timestamp(NANO), "[0]", arrow::timestamp(NANO, "UTC")), "expected timestamp");
  EXPECT_FAILS(received(arrow::time64(NANO), "[1]", arrow::time32(MILLI)), "would lose data");
  EXPECT_FAILS(received(arrow::duration(NANO), "[1]", arrow::time64(NANO)), "expected time64");
  EXPECT_FAILS(received(arrow::float32(), "[0.1]", arrow::float16()), "does not fit");
  EXPECT_FAILS(received(arrow::float32(), "[70000]", arrow::float16()), "does not fit");
  EXPECT_FAILS(received(arrow::binary(), R"(["a"])", arrow::fixed_size_binary(2)), "widths must match");
  EXPECT_FAILS(
      received(arrow::list(arrow::int8()), "[[1],[2,3,4]]", arrow::fixed_size_list(arrow::int8(), 2)),
      "expected lists of 2 values but found one of 1");
  // A hundred times this is 2^256 more than a number of 76 digits.
  EXPECT_FAILS(
      received(arrow::decimal256(76, 0), "[\"12" + std::string(74, '0') + "\"]", arrow::decimal256(76, 2)),
      "does not fit");
}

TEST(ArrowTypes, CountNullsOnlyInListsThatAreNotNull) {
  const auto loose = arrow::list(arrow::int8());
  const auto strict = arrow::fixed_size_list(field("item", arrow::int8(), false), 2);
  EXPECT_EQ(received(loose, "[null,[1,2]]", strict)->null_count(), 1);
  EXPECT_FAILS(received(loose, "[null,[1,null]]", strict), "expected no nulls in 'item'");
}

TEST(ArrowTypes, ReachTheHostWithTheirExtensions) {
  const auto storage = array(arrow::fixed_size_binary(16), R"(["0123456789abcdef",null])");
  const auto ids = arrow::ExtensionType::WrapArray(arrow::extension::uuid(), storage);
  const auto wanted = ns::plain_field(field("c", ids->type()));
  EXPECT_TRUE(received(ids, wanted)->Equals(ids));
  EXPECT_TRUE(received(storage, wanted)->Equals(ids));
  EXPECT_TRUE(received(ids, field("c", arrow::binary()))
                  ->Equals(array(arrow::binary(), R"(["0123456789abcdef",null])")));
}

TEST(ArrowTypes, ComeWithEveryKindOfRequest) {
  const auto schema =
      arrow::schema({field("c", arrow::time64(NANO), arrow::key_value_metadata({"a"}, {"b"}))});
  const auto rows = batch_of(array(arrow::time64(NANO), "[1]"));
  script = {.schema = schema, .read = [&](const ns::ReadRequest& request) {
              EXPECT_TRUE(request.scan.schema->Equals(schema, true));
              return rows;
            }};
  const Handle stream(12, coordinator(data_source("typed"), schema), with_arrow_types(schema));
  EXPECT_EQ(Message(stream.opened).repeated_int32(1000), std::vector({6, 7}));
  EXPECT_TRUE(read_plan(stream, stream.call(9, Builder().bytes(1, "0").bytes(2, "1"))).at(0)->Equals(*rows));

  const Handle writer(13, coordinator(data_source("typed"), schema), with_arrow_types(schema));
  const Handle task(15, Builder().bytes(2, writer.ask(6)).integer(3, -1), with_arrow_types());
  EXPECT_EQ(Message(writer.opened + task.opened).repeated_int32(1000), std::vector({7, 7}));
  task.write(rows);
  EXPECT_TRUE(script.written->Equals(*rows) && script.written->schema()->Equals(schema, true));

  const Handle format(10, data_source("typed"), with_arrow_types());
  const auto columns = format.send(Builder().message(1003, {}));
  const auto state = format.call(1004, Builder().bytes(3, Message(columns).bytes(1101)));
  const Handle reader(14,
                      Builder().bytes(2, Message(state).bytes(1)).message(3, Builder().bytes(1, "/file")));
  EXPECT_TRUE(ns::unwrap(reader.read()->Next())->Equals(*rows));
}

TEST(ArrowTypes, ThatAreMalformedAreRefusedByName) {
  const auto open = [](const Builder& column) {
    const Handle planner(11, Builder().message(1, data_source("typed")),
                         with_arrow_types().message(1002, Builder().message(1, column)));
  };
  const auto element = Builder().bytes(2, "i");
  for (const std::string format : {"", "?", "L", "vu", "w:-1", "d:77,0,256", "+l", "+m", "+w:2"})
    EXPECT_FAILS(open(Builder().bytes(1, "c").bytes(2, format)), "'c', with the format '" + format + "'");
  for (const std::string format : {"i", "+L", "+m", "+w:", "+w:-1", "+w:2x", "+w:4294967298"})
    EXPECT_FAILS(open(Builder().bytes(2, format).message(5, element)), "with the format '" + format + "'");
  for (const std::string format : {"+l", "+m"}) {
    auto deep = element;
    for (int i = 0; i < 100; ++i) deep = Builder().bytes(2, format).message(5, deep);
    EXPECT_FAILS(open(deep), "nests more than 30");
  }
}

}  // namespace arrow_types

// A host that drives the six C functions. Its field numbers are written out, so that they check the SDK's.
#pragma once

#include <arrow/json/from_string.h>
#include <gtest/gtest.h>

#include "scripted.h"

using ns::wire::Builder;
using ns::wire::Message;
using Settings = std::map<std::string, std::string>;
using Schema = std::shared_ptr<arrow::Schema>;
using Strings = std::vector<std::string>;

#define EXPECT_FAILS(statement, text)                              \
  try {                                                            \
    statement;                                                     \
    ADD_FAILURE() << "expected the error: " << (text);             \
  } catch (const std::exception& error) {                          \
    EXPECT_PRED_FORMAT2(testing::IsSubstring, text, error.what()); \
  }

inline bool interrupted = false;
/// The last line that this thread logged.
inline thread_local std::string logged;
inline const SparkDsHost host{sizeof(SparkDsHost), [](int32_t, const char* line) { logged = line; },
                              [](int64_t) { return interrupted; }};

inline std::shared_ptr<arrow::Array> array(const std::shared_ptr<arrow::DataType>& type,
                                           const std::string& json) {
  return ns::unwrap(arrow::json::ArrayFromJSONString(type, json));
}

inline ns::Batch batch_of(const std::shared_ptr<arrow::Array>& column) {
  return arrow::RecordBatch::Make(arrow::schema({arrow::field("c", column->type())}), column->length(),
                                  {column});
}

inline const uint8_t* bytes_of(const Builder& message) {
  return reinterpret_cast<const uint8_t*>(message.str().data());
}

inline void keep_reply(void* sink, const uint8_t* data, int64_t length) {
  static_cast<std::string*>(sink)->assign(data, data + length);
}

class Handle {
 public:
  /// `companion` holds the fields of the OpenRequestCompanion.
  Handle(int kind, const Builder& object, Builder companion = {}) {
    const auto& request = companion.integer(2, 1).message(kind, object);
    succeed(
        spark_ds_open(&host, bytes_of(request), std::ssize(request.str()), keep_reply, &opened, &handle_));
  }
  Handle(const Handle&) = delete;
  ~Handle() { spark_ds_close(handle_); }

  /// The whole reply to a whole request.
  std::string send(const Builder& request) const {
    std::string reply;
    succeed(spark_ds_call(handle_, bytes_of(request), std::ssize(request.str()), keep_reply, &reply));
    return reply;
  }

  std::string call(int number, const Builder& fields = {}) const {
    return std::string(Message(send(Builder().message(number, fields))).bytes(number));
  }

  /// The first field of the reply.
  std::string ask(int number) const { return std::string(Message(call(number)).bytes(1)); }

  std::shared_ptr<arrow::RecordBatchReader> read() const {
    ArrowArrayStream out{};
    const auto request = Builder().message(1, {});
    succeed(spark_ds_stream(handle_, bytes_of(request), std::ssize(request.str()), nullptr, &out));
    return ns::unwrap(arrow::ImportRecordBatchReader(&out));
  }

  void write(const std::shared_ptr<arrow::RecordBatchReader>& batches) const {
    ArrowArrayStream in{};
    ns::check(arrow::ExportRecordBatchReader(batches, &in));
    const auto request = Builder().message(2, {});
    const int status = spark_ds_stream(handle_, bytes_of(request), std::ssize(request.str()), &in, nullptr);
    if (in.release != nullptr) in.release(&in);
    succeed(status);
  }

  void write(const ns::Batch& batch) const { write(ns::unwrap(arrow::RecordBatchReader::Make({batch}))); }

  std::string opened;

 private:
  static void succeed(int status) {
    if (status != 0) throw std::runtime_error(spark_ds_last_error());
  }

  void* handle_ = nullptr;
};

inline Builder data_source(const std::string& name, const Settings& options = {}) {
  auto source = Builder().bytes(1, name);
  for (const auto& [key, value] : options) source.message(2, Builder().bytes(1, key).bytes(2, value));
  return source;
}

inline Builder coordinator(const Builder& source, const Schema& schema) {
  return Builder().message(1, source).message(2, ns::detail::encode_fields(schema->fields()));
}

/// An OpenRequestCompanion that offers file formats and Arrow's types, and asks for these columns.
inline Builder with_arrow_types(const Schema& schema = nullptr) {
  auto companion = Builder().bytes(1000, "\6\7");
  return schema ? companion.message(1002, ns::detail::encode_arrow_schema(*schema)) : companion;
}

inline std::shared_ptr<arrow::Field> extension(const std::shared_ptr<arrow::Field>& storage,
                                               const std::string& name, const std::string& metadata = "") {
  return storage->WithMetadata(
      arrow::key_value_metadata({"ARROW:extension:name", "ARROW:extension:metadata"}, {name, metadata}));
}

inline arrow::RecordBatchVector read_plan(const Handle& planner, const std::string& plan,
                                          bool encodings = false) {
  arrow::RecordBatchVector batches;
  for (const auto partition : Message(plan).repeated_bytes(1)) {
    const Handle reader(14, Builder().bytes(2, planner.ask(6)).bytes(3, partition),
                        Builder().bytes(1000, encodings ? "\1" : ""));
    for (const auto& batch : ns::unwrap(reader.read()->ToRecordBatches())) batches.push_back(batch);
  }
  return batches;
}

inline Builder outcome(std::int64_t epoch, const Strings& messages) {
  auto request = Builder().integer(1, epoch);
  for (const auto& message : messages)
    request.message(2, Builder().boolean(1, !message.empty()).bytes(2, message));
  return request;
}

inline std::string predicate(const std::string& function, const nlohmann::json& column,
                             const std::string& type, const nlohmann::json& value) {
  const nlohmann::json children = {
      {{"type", "column"}, {"name", column.is_array() ? column : nlohmann::json::array({column})}},
      {{"type", "literal"}, {"dataType", type}, {"value", value}}};
  return nlohmann::json{{"type", "function"}, {"name", function}, {"children", children}}.dump();
}

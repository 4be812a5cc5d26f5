// The bodies of the C functions.
#pragma once

#include <span>

#include "nativesource/abi/guard.h"
#include "nativesource/objects/registration.h"

namespace nativesource::detail {

inline std::string& last_error() {
  thread_local std::string text;
  return text;
}

inline wire::Message parse_request(const std::uint8_t* request, std::int64_t length) {
  if (length < 0 || (request == nullptr && length != 0)) fail("the request has no bytes of length ", length);
  return wire::Message({reinterpret_cast<const char*>(request), static_cast<std::size_t>(length)});
}

inline void send(const wire::Builder& message, SparkDsSink reply, void* sink) {
  reply(sink, reinterpret_cast<const std::uint8_t*>(message.str().data()), std::ssize(message.str()));
}

inline Object& object_of(void* handle) {
  if (handle == nullptr) fail("the handle is NULL");
  return *static_cast<Object*>(handle);
}

inline TaskContext decode_task(const wire::Message& message, const SparkDsHost& host) {
  TaskContext task(host.is_interrupted);
  task.stage_id = message.int32(wire::Task::StageId);
  task.stage_attempt_number = message.int32(wire::Task::StageAttemptNumber);
  task.partition_id = message.int32(wire::Task::PartitionId);
  task.attempt_number = message.int32(wire::Task::AttemptNumber);
  task.task_attempt_id = message.int64(wire::Task::TaskAttemptId);
  return task;
}

inline Opening decode_opening(const wire::Message& request, const SparkDsHost& host) {
  using Open = wire::OpenRequest;
  const int version = request.int32(Open::ProtocolVersion);
  if (version != wire::protocol_version)
    fail("expected protocol version ", wire::protocol_version, " but found ", version);
  const int kind = request.one_of(Open::DataSource, Open::DataWriter);
  if (kind == 0) fail("the request names no object that this library knows");

  Opening opening{kind, request.message(kind)};
  for (const int extension : request.repeated_int32(Open::Extensions)) {
    if (extension == wire::extension_encodings) opening.receiver = Conformer::Receiver::TakesEncodings;
  }
  if (kind == Open::PartitionReader || kind == Open::DataWriter) {
    opening.state = with_context("the task's state", [&] {
      return wire::Message(strip_version(opening.object.bytes(wire::Worker::State)));
    });
    opening.source = opening.state.bytes(State::Source);
    opening.task = decode_task(opening.object.message(wire::Worker::Task), host);
    return opening;
  }
  const auto source =
      kind == Open::DataSource ? opening.object : opening.object.message(wire::Coordinator::DataSource);
  opening.source = source.bytes(wire::DataSource::Name);
  for (const auto bytes : source.repeated_bytes(wire::DataSource::Options)) {
    const wire::Message entry(bytes);
    opening.options.set(entry.bytes(wire::MapEntry::Key), entry.bytes(wire::MapEntry::Value));
  }
  return opening;
}

inline const Registration& find_source(std::span<const Registration> sources, std::string_view name) {
  std::string names;
  for (const auto& source : sources) {
    if (equal_without_case(source.name, name)) return source;
    names.append(names.empty() ? "" : ", ").append(source.name);
  }
  fail("this library has no source named '", name, "'; it has: ", names);
}

inline int open(std::span<const Registration> sources, const SparkDsHost* host, const std::uint8_t* request,
                std::int64_t length, SparkDsSink reply, void* sink, void** handle) noexcept {
  return guard(last_error(), [&] {
    if (host == nullptr || std::cmp_less(host->size, sizeof(SparkDsHost)))
      fail("the host's callbacks are missing");
    host_log.store(host->log);
    const auto opening = decode_opening(parse_request(request, length), *host);
    auto object = find_source(sources, opening.source).open(opening);
    auto message = object->opened();
    if (opening.receiver == Conformer::Receiver::TakesEncodings)
      message.integer(wire::OpenReply::Extensions, wire::extension_encodings);
    send(message, reply, sink);
    *handle = object.release();
  });
}

inline int call(void* handle, const std::uint8_t* request, std::int64_t length, SparkDsSink reply,
                void* sink) noexcept {
  return guard(last_error(), [&] {
    const auto message = parse_request(request, length);
    const int call = message.one_of(wire::Call::InferSchema, wire::Call::AbortDataWriter);
    if (call == 0) fail("the request names no call that this library knows");
    if (const auto answer = object_of(handle).call(call, message.message(call)))
      send(wire::Builder().message(call, *answer), reply, sink);
  });
}

inline int stream(void* handle, const std::uint8_t* request, std::int64_t length, ArrowArrayStream* in,
                  ArrowArrayStream* out) noexcept {
  return guard(last_error(), [&] {
    const int kind =
        parse_request(request, length).one_of(wire::StreamRequest::Read, wire::StreamRequest::Write);
    if (kind == wire::StreamRequest::Read && out != nullptr) {
      object_of(handle).read(*out);
    } else if (kind == wire::StreamRequest::Write && in != nullptr) {
      object_of(handle).write(*in);
    } else {
      fail("expected Read with an output stream or Write with an input stream");
    }
  });
}

inline void close(void* handle) noexcept { delete static_cast<Object*>(handle); }

}  // namespace nativesource::detail

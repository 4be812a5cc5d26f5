// The bodies of the C functions.
#pragma once

#include <span>

#include "nativesource/abi/guard.h"
#include "nativesource/objects/handle.h"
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

inline Handle& handle_of(void* handle) {
  if (handle == nullptr) fail("the handle is NULL");
  return *static_cast<Handle*>(handle);
}

inline TaskContext decode_task(const wire::Message& message, const SparkDsHost& host,
                               std::shared_ptr<Counters> counters, HostFiles files) {
  TaskContext task(host.is_interrupted, std::move(counters), files);
  task.stage_id = message.int32(wire::Task::StageId);
  task.stage_attempt_number = message.int32(wire::Task::StageAttemptNumber);
  task.partition_id = message.int32(wire::Task::PartitionId);
  task.attempt_number = message.int32(wire::Task::AttemptNumber);
  task.task_attempt_id = message.int64(wire::Task::TaskAttemptId);
  return task;
}

inline HostFiles decode_host_files(const wire::Message& message) {
  return {reinterpret_cast<NativeSourceFileCall>(message.fixed64(wire::HostFiles::Function)),
          message.int64(wire::HostFiles::Context)};
}

/// Adds the entries of the map field `number`.
inline Options decode_options(const wire::Message& message, int number, Options options = {}) {
  for (const auto bytes : message.repeated_bytes(number)) {
    const wire::Message entry(bytes);
    options.set(entry.bytes(wire::MapEntry::Key), entry.bytes(wire::MapEntry::Value));
  }
  return options;
}

inline Options only(const std::vector<std::string>& keys, const Options& options) {
  Options kept;
  for (const auto& key : keys) {
    if (const auto value = options.get(key)) kept.set(key, *value);
  }
  return kept;
}

/// All but the options and the task, which need the source.
inline Opening decode_opening(const wire::Message& request) {
  using Open = wire::OpenRequest;
  const int version = request.int32(Open::ProtocolVersion);
  if (version != wire::protocol_version)
    fail("expected protocol version ", wire::protocol_version, " but found ", version);
  const int kind = request.one_of(Open::DataSource, Open::DataWriter);
  if (kind == 0) fail("the request names no object that this library knows");

  Opening opening{kind, request.message(kind)};
  for (const int extension : request.repeated_int32(Open::Extensions)) opening.offered.insert(extension);
  opening.file_path = request.bytes(Open::FilePath);
  opening.arrow_schema = request.bytes(Open::ArrowSchema);
  if (opening.is_task()) {
    opening.state = with_context("the task's state", [&] {
      return wire::Message(strip_version(opening.object.bytes(wire::Worker::State)));
    });
    opening.source = opening.state.bytes(State::Source);
    return opening;
  }
  opening.source = opening.data_source().bytes(wire::DataSource::Name);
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
    const auto message = parse_request(request, length);
    auto opening = decode_opening(message);
    const auto& source = find_source(sources, opening.source);
    if (!source.operations.arrow_types) opening.offered.erase(wire::Extension::ArrowTypes);
    if (!source.operations.host_files) opening.offered.erase(wire::Extension::HostFiles);
    if (!source.operations.runtime_filters) opening.offered.erase(wire::Extension::RuntimeFilters);
    if (source.secret_options().empty()) opening.offered.erase(wire::Extension::Secrets);
    if (opening.offered.contains(wire::Extension::RuntimeFilters))
      opening.runtime_filters = message.message(wire::OpenRequest::RuntimeFilters);
    const auto files = opening.offered.contains(wire::Extension::HostFiles)
                           ? decode_host_files(message.message(wire::OpenRequest::HostFiles))
                           : HostFiles();
    std::shared_ptr<Counters> counters;
    Options secrets;
    if (opening.is_task()) {
      counters = std::make_shared<Counters>(source.metrics);
      secrets =
          decode_options(opening.state, State::Secrets, decode_options(message, wire::OpenRequest::Secrets));
      opening.task = decode_task(opening.object.message(wire::Worker::Task), *host, counters, files)
                         .with_secrets(secrets);
    } else {
      opening.options = decode_options(opening.data_source(), wire::DataSource::Options, Options(files));
      secrets = only(source.secret_options(), opening.options);
    }
    Redaction::during(secrets.entries(), [&] {
      auto opened =
          std::make_unique<Handle>(source.open(opening), opening.offered, source.metrics, counters, secrets);
      send(opened->opened(), reply, sink);
      *handle = opened.release();
    });
  });
}

inline int call(void* handle, const std::uint8_t* request, std::int64_t length, SparkDsSink reply,
                void* sink) noexcept {
  return guard(last_error(),
               [&] { send(handle_of(handle).call(parse_request(request, length)), reply, sink); });
}

inline int stream(void* handle, const std::uint8_t* request, std::int64_t length, ArrowArrayStream* in,
                  ArrowArrayStream* out) noexcept {
  return guard(last_error(), [&] {
    const int kind =
        parse_request(request, length).one_of(wire::StreamRequest::Read, wire::StreamRequest::Write);
    if (kind == wire::StreamRequest::Read && out != nullptr) {
      handle_of(handle).object().read(*out);
    } else if (kind == wire::StreamRequest::Write && in != nullptr) {
      handle_of(handle).object().write(*in);
    } else {
      fail("expected Read with an output stream or Write with an input stream");
    }
  });
}

inline void close(void* handle) noexcept { delete static_cast<Handle*>(handle); }

}  // namespace nativesource::detail

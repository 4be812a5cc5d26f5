// The calls and the tasks of a source that is a file format.
#pragma once

#include "nativesource/file.h"
#include "nativesource/log.h"
#include "nativesource/objects/state.h"

namespace nativesource::detail {

template <class S>
using FileReaderOf = decltype(std::declval<S&>().plan_file_reads(std::declval<const ScanRequest&>()));

template <class S>
using FileFactoryOf =
    decltype(std::declval<S&>().plan_file_writes(std::declval<const std::shared_ptr<arrow::Schema>&>()));

/// A relative path would name different files on different machines, and one with a NUL a shorter one.
template <class S>
std::filesystem::path absolute_file(std::string_view text) {
  std::filesystem::path path(text);
  const bool is_for_host = Operations(S::operations).host_files && is_location(text);
  if (!(path.is_absolute() || is_for_host) || text.find('\0') != std::string_view::npos)
    fail("expected the absolute path of a file but found '", text, "'");
  return path;
}

/// The fields of a FileFormat, but for `readable` and `writable`.
template <class S>
wire::Builder describe_format([[maybe_unused]] S& source) {
  wire::Builder format;
  if constexpr (requires { &S::splittable; })
    format.boolean(wire::FileFormat::Splittable, source.splittable());
  if constexpr (requires { &S::file_extension; })
    format.bytes(wire::FileFormat::FileExtension, source.file_extension());
  if constexpr (requires { &S::spark_settings; }) {
    for (const SparkSetting& entry : S::spark_settings) {
      format.message(wire::FileFormat::SparkSettings, wire::Builder()
                                                          .bytes(wire::MapEntry::Key, entry.option)
                                                          .bytes(wire::MapEntry::Value, entry.setting));
    }
  }
  return format;
}

template <class S>
std::shared_ptr<arrow::Schema> infer_file_schema([[maybe_unused]] S& source, const wire::Message& request) {
  std::vector<std::filesystem::path> paths;
  for (const auto path : request.repeated_bytes(wire::only_field)) paths.push_back(absolute_file<S>(path));
  if constexpr (requires { &S::infer_file_schema; }) return source.infer_file_schema(paths);
  return nullptr;
}

template <class S>
wire::Builder plan_file_reads(S& source, const wire::Message& request, Types types) {
  auto terms = EncodedSchema::in_request<wire::PlanFileReads>(request, types).terms();
  for (const auto json : request.repeated_bytes(wire::PlanFileReads::Predicates)) {
    if (parse_offered(json)) terms.bytes(State::Predicates, json);
  }
  const auto scan = scan_request(wire::Message(terms.str()));
  return state_reply(S::name, Capability::FileRead, serialize(source.plan_file_reads(scan)), terms);
}

template <class S>
FileRange decode_range(std::string_view bytes) {
  const wire::Message range(bytes);
  const auto path = absolute_file<S>(range.bytes(wire::FileRange::Path));
  const auto start = range.int64(wire::FileRange::Start);
  const auto length = range.int64(wire::FileRange::Length);
  if (start < 0 || length < 0) fail("the range of ", path, " has a negative start or length");
  return {path, static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(length)};
}

template <class S>
wire::Builder plan_file_writes(S& source, const wire::Message& request, Types types) {
  const auto encoded = EncodedSchema::in_request<wire::PlanFileWrites>(request, types);
  const auto schema = encoded.decode();
  return state_reply(S::name, Capability::FileWrite, serialize(source.plan_file_writes(schema)),
                     encoded.terms());
}

/// An author's writer as a DataWriter, whose file does not outlast an abort. The host discards one at a
/// location when the task closes, and knows whether what is there is the task's own.
template <class Factory>
class FileTask {
 public:
  struct Finished {};

  FileTask(Factory& factory, const std::filesystem::path& path, const DataWriterRequest& request)
      : path_(path), writer_(start(factory, path, request)) {}

  void write(const Batch& batch) { writer_.write(batch); }

  Finished commit() {
    writer_.commit();
    return {};
  }

  void abort() {
    if (is_location(path_.native())) return writer_.abort();
    try {
      writer_.abort();
    } catch (...) {
      remove_or_warn(path_);
      throw;
    }
    std::filesystem::remove(path_);
  }

 private:
  using Writer = decltype(std::declval<Factory&>().open(std::declval<const std::filesystem::path&>(),
                                                        std::declval<const DataWriterRequest&>()));

  static Writer start(Factory& factory, const std::filesystem::path& path, const DataWriterRequest& request) {
    const bool is_new = !is_location(path.native()) && !std::filesystem::exists(path);
    try {
      return factory.open(path, request);
    } catch (...) {
      // The host gets no handle to abort.
      if (is_new) remove_or_warn(path);
      throw;
    }
  }

  static void remove_or_warn(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::remove(path, error);
    if (error) log(Level::Warn, "cannot remove ", path, ": ", error.message());
  }

  const std::filesystem::path& path_;
  Writer writer_;
};

/// An author's factory with the path that the host gave, as a WriterFactory.
template <class Factory>
struct FileTaskFactory {
  FileTask<Factory> open(const DataWriterRequest& request) { return {factory, path, request}; }

  Factory factory;
  std::filesystem::path path;
};

}  // namespace nativesource::detail

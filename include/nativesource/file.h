// Decoding and encoding single files, for a host that lists, splits and commits them itself.
//
// The host names the files, so it opens a file format without the option `path`. Ask for that only when a
// scan or a writer needs it. One instance may plan any number of reads and writes.
//
// Each path is absolute and local, unless the source declares `.host_files`. Then it may be a location,
// which only `files()` can open.
//
// These members of the source are optional, and must not be overloads or templates:
//
//     static constexpr std::array spark_settings{SparkSetting{"option", "spark.setting"}};
//     // Whether a file may be read in several ranges.
//     bool splittable();
//     // How the names of written files should end, such as ".snappy.parquet".
//     std::string file_extension();
//     // The columns of these files, or null if the user must give them. Read as few as you need.
//     std::shared_ptr<arrow::Schema> infer_file_schema(const std::vector<std::filesystem::path>&);
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "nativesource/write.h"

namespace nativesource {

/// An option, and the Spark or Hadoop setting that supplies it when the user does not. The setting
/// "spark.sql.schema" stands for Spark's JSON of the columns that are read or written.
struct SparkSetting {
  std::string_view option;
  std::string_view setting;
};

/// Some bytes of a file. Ranges that cover a file without overlap must give each of its rows once.
struct FileRange {
  /// The position after the last byte, which may lie beyond the end of the file.
  std::uint64_t end() const { return start + length; }

  std::filesystem::path path;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
};

/// A ReaderFactory whose partitions are ranges of files.
template <class R>
concept FileReaderFactory =
    Serializable<R> && requires(R& reader, const FileRange& range, const ReadRequest& request) {
      { reader.read(range, request) } -> std::convertible_to<Batches>;
    };

/// A file format that can be read. Batches must hold exactly the columns of `request.schema`, perhaps
/// none, whatever a file has. Structs may be pruned. The predicates are hints, and there is no limit.
template <class S>
concept FileRead = requires(S& source, const ScanRequest& request) {
  { source.plan_file_reads(request) } -> FileReaderFactory;
};

/// A DataWriter without a message. `commit` finishes the file, also one without rows. After `abort`, the
/// SDK or the host removes the file. `abort` must not finish it.
template <class W>
concept FileWriter = requires(W& writer, const Batch& batch) {
  { writer.write(batch) } -> std::same_as<void>;
  { writer.commit() } -> std::same_as<void>;
  { writer.abort() } -> std::same_as<void>;
};

/// Starts the file at a path, in place of one that is there. A local directory exists. The factory, the path
/// and the request outlive the writer.
template <class F>
concept FileWriterFactory = Serializable<F> && requires(F& factory, const std::filesystem::path& path,
                                                        const DataWriterRequest& request) {
  { factory.open(path, request) } -> FileWriter;
};

/// A file format that can be written. `plan_file_writes` checks the schema.
template <class S>
concept FileWrite = requires(S& source, const std::shared_ptr<arrow::Schema>& schema) {
  { source.plan_file_writes(schema) } -> FileWriterFactory;
};

}  // namespace nativesource

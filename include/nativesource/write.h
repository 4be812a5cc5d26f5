// Writing: tasks write data that nobody sees yet, and one commit publishes it.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nativesource/read.h"

namespace nativesource {

enum class WriteMode : std::uint8_t {
  Append,
  /// Replaces the existing data, in the commit and never earlier.
  Truncate,
};

/// What is written. Both the writer and its tasks get it.
struct WriteRequest {
  std::shared_ptr<arrow::Schema> schema;
  WriteMode mode = WriteMode::Append;
  /// Names a streaming query across its restarts. Empty for a batch write.
  std::string query_id;
};

/// What a data writer knows.
struct DataWriterRequest {
  WriteRequest write;
  /// Empty for a batch write.
  std::optional<std::int64_t> epoch;
  TaskContext task;
};

template <class Message>
struct CommitRequest {
  /// Empty for a batch write. Committing a query's epoch a second time must change nothing.
  std::optional<std::int64_t> epoch;
  /// One for each partition. Only the data of these attempts counts.
  std::vector<Message> messages;
};

template <class Message>
struct AbortRequest {
  std::optional<std::int64_t> epoch;
  /// Empty for a task that did not finish, and for a message that cannot be decoded.
  std::vector<std::optional<Message>> messages;
};

/// One attempt to write one partition. Batches have exactly the types of the request's schema, and may
/// be kept. After them comes `commit`, or `abort` if the task or that commit failed. A lost attempt
/// gets neither.
template <class D>
concept DataWriter = requires(D& writer, const Batch& batch) {
  { writer.write(batch) } -> std::same_as<void>;
  { writer.commit() } -> Serializable;
  { writer.abort() } -> std::same_as<void>;
};

/// Opens data writers, perhaps in another process. The factory and the request outlive each of them.
template <class F>
concept WriterFactory = Serializable<F> && requires(F& factory, const DataWriterRequest& request) {
  { factory.open(request) } -> DataWriter;
};

template <class W>
using FactoryOf = decltype(std::declval<W&>().factory());

template <class F>
using DataWriterOf = decltype(std::declval<F&>().open(std::declval<const DataWriterRequest&>()));

template <class W>
using MessageOf = decltype(std::declval<DataWriterOf<FactoryOf<W>>&>().commit());

/// Coordinates one write or one epoch. `abort` follows a failed task or a failed `commit`.
///
/// A host may store the messages and commit them through a new writer in another process, even twice,
/// so a commit should rely on its request alone.
template <class W>
concept Writer = WriterFactory<FactoryOf<W>> && requires(W& writer, const CommitRequest<MessageOf<W>>& commit,
                                                         const AbortRequest<MessageOf<W>>& abort) {
  { writer.commit(commit) } -> std::same_as<void>;
  { writer.abort(abort) } -> std::same_as<void>;
};

/// A source that can be written. The source and the request outlive the writer.
template <class S>
concept Write = requires(S& source, const WriteRequest& request) {
  { source.writer(request) } -> Writer;
};

}  // namespace nativesource

// The handle that reads one partition.
#pragma once

#include "nativesource/abi/output_stream.h"
#include "nativesource/file.h"
#include "nativesource/objects/state.h"

namespace nativesource::detail {

template <class Reader, class Partition>
class PartitionReaderObject final : public Object {
 public:
  PartitionReaderObject(const wire::Message& state, Partition partition, TaskContext task,
                        const wire::Message& runtime_filters, Conformer::Receiver receiver)
      : reader_(deserialize<Reader>("the reader factory", state.bytes(State::Factory))),
        partition_(std::move(partition)),
        request_{scan_request(state), std::move(task)},
        receiver_(receiver) {
    // A hint would change which rows are counted, or which are first.
    const auto& scan = request_.scan;
    if (!scan.aggregation && !scan.top_n && !scan.limit)
      request_.runtime_filters = decode_runtime_filters(runtime_filters);
  }

  Extensions extensions() override {
    Extensions extensions{wire::Extension::RuntimeFilters};
    if constexpr (std::same_as<Partition, FileRange>) extensions.insert(wire::Extension::FileFormat);
    return extensions;
  }

  void read(ArrowArrayStream& out) override {
    if (std::exchange(started_, true)) fail("a partition reader is read only once");
    request_.task.check_cancelled();
    OutputStream::fill(out, reader_.read(partition_, std::as_const(request_)),
                       Conformer(request_.scan.schema, receiver_), request_.task);
  }

 private:
  Reader reader_;
  const Partition partition_;
  ReadRequest request_;
  Conformer::Receiver receiver_;
  bool started_ = false;
};

}  // namespace nativesource::detail

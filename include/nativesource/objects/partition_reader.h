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
                        Conformer::Receiver receiver)
      : reader_(deserialize<Reader>("the reader factory", state.bytes(State::Factory))),
        partition_(std::move(partition)),
        request_{scan_request(state), std::move(task)},
        receiver_(receiver) {}

  Extensions extensions() override {
    if constexpr (std::same_as<Partition, FileRange>) return {wire::Extension::FileFormat};
    return {};
  }

  void read(ArrowArrayStream& out) override {
    if (std::exchange(started_, true)) fail("a partition reader is read only once");
    request_.task.check_cancelled();
    OutputStream::fill(out, reader_.read(partition_, request_), Conformer(request_.scan.schema, receiver_),
                       request_.task);
  }

 private:
  Reader reader_;
  const Partition partition_;
  const ReadRequest request_;
  Conformer::Receiver receiver_;
  bool started_ = false;
};

}  // namespace nativesource::detail

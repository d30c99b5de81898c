#include "data_access.hpp"

#include <unistd.h>

#include "requests.hpp"
#include "views.hpp"

namespace typeflat::pmpi {
namespace {

/// Null for ordinary memory.
std::shared_ptr<HostCopy> stand_in_for(Flow flow, const void* buffer, MPI_Count count, MPI_Datatype type) {
  if (!has_devices() || count <= 0) return nullptr;
  const Layout layout = flatten(type);
  if (layout.size() == 0 || (buffer == nullptr && layout.data().bytes.offset < getpagesize())) return nullptr;
  if (!is_on_device(address_at(buffer, layout.data().bytes.offset))) return nullptr;
  auto copy = std::make_shared<HostCopy>(layout, buffer, count);
  if (flow == Write) copy->fetch();
  return copy;
}

}  // namespace

void DataCall::operator()(ServedFile& file, MPI_Offset offset, const void* buffer, MPI_Count count,
                          MPI_Datatype type, void* result) const {
  Ongoing ongoing{.flow = call.flow};
  Failure failure;
  failure.attempt([&] {
    if (call.timing == Timing::Nonblocking)
      required("request", static_cast<MPI_Request*>(result)) = MPI_REQUEST_NULL;
    require_valid_type("the datatype", type);
    ongoing.copy = stand_in_for(call.flow, buffer, count, type);
  });
  const Call whole{call.flow, call.scope, call.pointer, offset, call.timing};
  if (Tick::is_enabled) ongoing.started = note_start(file.open, whole);
  const AnyType memory = ongoing.copy ? AnyType(ongoing.copy->layout()) : AnyType(type);
  if (ongoing.copy) {
    buffer = ongoing.copy->data();
    count = 1;
  }
  if (call.timing == Timing::Blocking) {
    const Transferred done = file.open.transfer(whole, buffer, count, memory, std::move(failure));
    return set_bytes(static_cast<MPI_Status*>(result), ongoing.finish(done));
  }
  ongoing.task = file.open.start(whole, buffer, count, memory, std::move(failure));
  if (call.timing == Timing::Split) {
    file.split = std::move(ongoing);
  } else {
    *static_cast<MPI_Request*>(result) = request_for(file, std::move(ongoing));
  }
}

int64_t DataCall::size_of(const void* /*buffer*/, MPI_Count count, MPI_Datatype type, void* /*result*/) {
  MPI_Count size = 0;
  MPI_Type_size_x(type, &size);
  return size * count;
}

void end_split(ServedFile& file, const void* /*buffer*/, MPI_Status* status) {
  const Ongoing ongoing = std::exchange(file.split, {});
  set_bytes(status, ongoing.finish(file.open.end_split()));
}

}  // namespace typeflat::pmpi

#include "data_access.hpp"

#include <unistd.h>

#include <bit>

#include "device.hpp"

namespace typeflat::pmpi {
namespace {

MPI_Request completed_request(int64_t bytes) {
  const auto query = [](void* state, MPI_Status* status) {
    set_bytes(status, std::bit_cast<int64_t>(state));
    status->MPI_SOURCE = MPI_UNDEFINED;
    status->MPI_TAG = MPI_UNDEFINED;
    status->MPI_ERROR = MPI_SUCCESS;
    return MPI_SUCCESS;
  };
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Grequest_start(
            query, [](void*) { return MPI_SUCCESS; }, [](void*, int) { return MPI_SUCCESS; },
            std::bit_cast<void*>(bytes), &request),
        "MPI_Grequest_start");
  check(MPI_Grequest_complete(request), "MPI_Grequest_complete");
  return request;
}

}  // namespace

void DataCall::operator()(FileState& file, MPI_Offset offset, const void* buffer, MPI_Count count,
                          MPI_Datatype type, void* result) const {
  const Tick tick;
  OpenFile& open = *file.open;
  std::optional<HostCopy> copy;
  Failure failure;
  failure.attempt([&] {
    if (ending == Ending::Request) required("request", static_cast<MPI_Request*>(result)) = MPI_REQUEST_NULL;
    if (ending == Ending::Split && file.split_bytes)
      fail(ErrorClass::Io, "a split collective is already active on the file");
    require_committed("the datatype", type);
    if (host_is_mpich && call.pointer == Pointer::Individual)
      open.require_seekable("be accessed at the individual pointer");
    if (!has_devices() || count <= 0) return;
    const Layout layout = flatten(type);
    if (layout.size() == 0) return;
    if (buffer == nullptr && layout.data().bytes.offset < getpagesize()) return;
    if (!is_on_device(address_at(buffer, layout.data().bytes.offset))) return;
    copy.emplace(layout, buffer, count);
    if (call.direction == Pack) copy->fetch();
  });
  const Call at_offset{call.direction, call.scope, call.pointer, offset};
  const int64_t bytes = with_host_classes(failure, [&] {
    return copy ? open.transfer(at_offset, copy->data(), 1, copy->layout(), failure)
                : open.transfer(at_offset, buffer, count, type, failure);
  });
  if (copy && call.direction == Unpack) copy->deliver(bytes);

  if (ending == Ending::Status) set_bytes(static_cast<MPI_Status*>(result), bytes);
  if (ending == Ending::Request) *static_cast<MPI_Request*>(result) = completed_request(bytes);
  if (ending == Ending::Split) file.split_bytes = bytes;
  const bool exchanged = call.scope == Scope::Together && open.last_collective_path() == IoPath::TwoPhase;
  const auto paths = exchanged ? std::array{Path::TwoPhaseWrite, Path::TwoPhaseRead}
                               : std::array{Path::DirectWrite, Path::DirectRead};
  tick.count(paths[call.direction], bytes);
}

int64_t DataCall::size_of(const void* /*buffer*/, MPI_Count count, MPI_Datatype type, void* /*result*/) {
  MPI_Count size = 0;
  MPI_Type_size_x(type, &size);
  return size * count;
}

void end_split(FileState& file, const void* /*buffer*/, MPI_Status* status) {
  const std::optional<int64_t> bytes = std::exchange(file.split_bytes, std::nullopt);
  if (!bytes) fail(ErrorClass::Io, "no split collective is active on the file");
  set_bytes(status, *bytes);
}

}  // namespace typeflat::pmpi

#include "data_access.hpp"

#include <unistd.h>

#include <bit>

#include "device.hpp"
#include "views.hpp"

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

void DataCall::operator()(ServedFile& file, MPI_Offset offset, const void* buffer, MPI_Count count,
                          MPI_Datatype type, void* result) const {
  const Tick tick;
  const bool has_request = ending == Ending::Request || ending == Ending::CollectiveRequest;
  std::optional<HostCopy> copy;
  Failure failure;
  failure.attempt([&] {
    if (has_request) required("request", static_cast<MPI_Request*>(result)) = MPI_REQUEST_NULL;
    if (ending == Ending::Split && file.split_bytes)
      fail(split_out_of_turn, "a split collective is already active on the file");
    require_valid_type("the datatype", type);
    if (!has_devices() || count <= 0) return;
    const Layout layout = flatten(type);
    if (layout.size() == 0) return;
    if (buffer == nullptr && layout.data().bytes.offset < getpagesize()) return;
    if (!is_on_device(address_at(buffer, layout.data().bytes.offset))) return;
    copy.emplace(layout, buffer, count);
    if (call.flow == Write) copy->fetch();
  });
  const Call whole{call.flow, call.scope, call.pointer, offset, ending != Ending::Request};
  const auto [report, bytes] =
      copy ? file.open.transfer(whole, copy->data(), 1, copy->layout(), std::move(failure))
           : file.open.transfer(whole, buffer, count, type, std::move(failure));
  if (copy && call.flow == Read) copy->deliver(report.bytes);

  if (ending == Ending::Status) set_bytes(static_cast<MPI_Status*>(result), bytes);
  if (has_request) *static_cast<MPI_Request*>(result) = completed_request(bytes);
  if (ending == Ending::Split) file.split_bytes = bytes;
  const auto paths = report.path == IoPath::TwoPhase ? std::array{Path::TwoPhaseRead, Path::TwoPhaseWrite}
                                                     : std::array{Path::DirectRead, Path::DirectWrite};
  tick.count(paths[call.flow], bytes);
}

int64_t DataCall::size_of(const void* /*buffer*/, MPI_Count count, MPI_Datatype type, void* /*result*/) {
  MPI_Count size = 0;
  MPI_Type_size_x(type, &size);
  return size * count;
}

void end_split(ServedFile& file, const void* /*buffer*/, MPI_Status* status) {
  const std::optional<int64_t> bytes = std::exchange(file.split_bytes, std::nullopt);
  if (!bytes) fail(split_out_of_turn, "no split collective is active on the file");
  set_bytes(status, *bytes);
}

}  // namespace typeflat::pmpi

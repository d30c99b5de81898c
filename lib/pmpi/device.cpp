#include "device.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <mutex>

#include "signature.hpp"
#include "typeflat/builders.hpp"

namespace typeflat::pmpi {
namespace {

using namespace detail;

/// A message to itself is the one copy that every GPU-aware host makes, at any size.
void copy_through_host(const Layout& from_layout, const void* from, const Layout& to_layout, void* to) {
  static std::mutex mutex;
  const std::lock_guard guard(mutex);
  check(MPI_Sendrecv(from, 1, to_datatype(from_layout).get(), 0, 0, to, 1, to_datatype(to_layout).get(), 0, 0,
                     private_self(), MPI_STATUS_IGNORE),
        "MPI_Sendrecv");
}

}  // namespace

bool has_devices() {
  static const bool found = [] {
    const auto host_says = [](const char* query) {
      const auto ask = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, query));
      return ask != nullptr && ask() != 0;
    };
    const auto exists = [](const char* driver) { return access(driver, F_OK) == 0; };
    return std::ranges::any_of(std::array{"/dev/nvidiactl", "/dev/kfd", "/dev/dxg"}, exists) ||
           std::ranges::any_of(std::array{"MPIX_Query_cuda_support", "MPIX_Query_hip_support",
                                          "MPIX_Query_rocm_support", "MPIX_Query_ze_support"},
                               host_says);
  }();
  return found;
}

bool is_on_device(const void* address) {
  if (!has_devices()) return false;
  std::byte byte{};
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) != 1;
}

HostCopy::HostCopy(const Layout& type, const void* buffer, int64_t count)
    : scattered_(contiguous(count, type)),
      packed_(make_layout({0, packed_signature(scattered_.data().typed.node)})),
      buffer_(const_cast<void*>(buffer)),
      data_(scattered_.size()) {}

void HostCopy::fetch() { copy_through_host(scattered_, buffer_, packed_, data()); }

void HostCopy::deliver(int64_t size) {
  if (size > 0) copy_through_host(packed_.slice(0, size), data(), scattered_.slice(0, size), buffer_);
}

}  // namespace typeflat::pmpi

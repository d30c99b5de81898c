#pragma once

#include "array.hpp"
#include "host.hpp"

// Only the host MPI knows how to reach the memory of a GPU.
namespace typeflat::pmpi {

/// Whether any buffer of this process could be device memory.
bool has_devices();
/// Whether this processor cannot simply read `address`. It costs a system call where there are devices.
bool is_on_device(const void* address);

/// A stand-in in host memory for a buffer on a device, with the same elements side by side.
class HostCopy {
 public:
  HostCopy(const Layout& type, const void* buffer, int64_t count);

  [[nodiscard]] const Layout& layout() const { return packed_; }
  [[nodiscard]] std::byte* data() { return data_.data(); }
  void fetch();
  /// Copies the first `size` bytes back.
  void deliver(int64_t size);

 private:
  Layout scattered_;
  Layout packed_;
  void* buffer_;
  detail::Array<std::byte> data_;
};

}  // namespace typeflat::pmpi

#pragma once

#include <memory>

#include "check.hpp"

namespace typeflat::detail {

/// Uninitialised memory. Up to 32 MiB of what is given back is kept for the next taker, since first touching
/// fresh pages costs several times as much as packing into them.
std::shared_ptr<std::byte> take_buffer(int64_t size);

/// Such memory, taken when first needed.
class SpareBuffer {
 public:
  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] int64_t size() const { return size_; }
  /// Makes room for `size` bytes, without keeping the old ones.
  std::byte* make_room(int64_t size) {
    if (size <= size_) return data();
    *this = {};
    data_ = take_buffer(size);
    size_ = size;
    return data();
  }

 private:
  std::shared_ptr<std::byte> data_;
  int64_t size_ = 0;
};

}  // namespace typeflat::detail

#pragma once

#include "dimensions.hpp"
#include "loops.hpp"

namespace typeflat::detail {

/// The loops of a strided copy, with the destination's finest innermost, and fused wherever both sides allow.
class Nest {
 public:
  /// From this many runs on, planning may pay.
  static constexpr int64_t many_runs = 4096;

  explicit Nest(int64_t element_size)
      : length_(require_count("element_size", element_size)), bytes_(length_) {}

  /// Quickest from the innermost loop out. The caller has checked that all offsets fit in 64 bits.
  void add(std::size_t dimension, int64_t count, int64_t from_stride, int64_t to_stride) {
    bytes_ = scaled_in(dimension, bytes_, count);
    if (count <= 1) return;
    if (depth_ == 0 && from_stride == length_ && to_stride == length_) {
      length_ *= count;
      return;
    }
    std::size_t at = depth_++;
    for (; at > 0 && std::abs(loops_[at - 1].to_stride) > std::abs(to_stride); --at)
      loops_[at] = loops_[at - 1];
    loops_[at] = {count, from_stride, to_stride};
  }

  void run(const void* source, int64_t source_offset, void* destination, int64_t destination_offset) {
    if (bytes_ == 0) return;
    if (source == nullptr || destination == nullptr)
      fail(ErrorClass::Buffer, source == nullptr ? "source" : "destination", " is null");
    const std::byte* const from = address_at(source, source_offset);
    std::byte* const to = address_at(destination, destination_offset);
    if (bytes_ <= 1024 && depth_ <= 2) return copy_loops(length_, loops(), from, to);
    fuse_and_run(from, to);
  }

 private:
  [[nodiscard]] std::span<const SharedLoop> loops() const { return {loops_.data(), depth_}; }
  void fuse_and_run(const std::byte* from, std::byte* to);

  int64_t length_;
  int64_t bytes_;
  std::size_t depth_ = 0;
  std::array<SharedLoop, 2 * Coordinates::max_rank> loops_;
};

}  // namespace typeflat::detail

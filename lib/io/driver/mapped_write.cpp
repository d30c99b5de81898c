#include "mapped_write.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

namespace typeflat::detail {

bool store_through_mapping(int descriptor, std::span<const Share> shares, Range hull) {
  const int64_t start = hull.lower - (hull.lower % getpagesize());
  const std::size_t length = as_size(hull.upper - start);
  void* const mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, start);
  if (mapping == MAP_FAILED) return false;
  const pid_t self = getpid();
  bool is_whole = true;
  for (const Share& share : shares) {
    std::byte* next = share.packed;
    share.stretch.for_each_batch([&](std::span<const Segment> runs) {
      std::array<iovec, segments_in_batch> places;
      int64_t size = 0;
      for (std::size_t i = 0; i < runs.size(); ++i) {
        places[i] = {address_at(mapping, runs[i].offset - start), as_size(runs[i].length)};
        size += runs[i].length;
      }
      const iovec source{std::exchange(next, next + size), as_size(size)};
      is_whole = is_whole && process_vm_readv(self, places.data(), runs.size(), &source, 1, 0) == size;
    });
  }
  munmap(mapping, length);
  return is_whole;
}

}  // namespace typeflat::detail

#include "array.hpp"

#include <sys/mman.h>

namespace typeflat::detail {
namespace {
constexpr std::size_t huge_page = std::size_t{2} << 20;
constexpr std::size_t page = 4096;
}  // namespace

void advise_huge_pages(void* data, std::size_t bytes) {
  if (bytes >= huge_page && std::align(page, page, data, bytes) != nullptr) {
    madvise(data, bytes / page * page, MADV_HUGEPAGE);
  }
}

void* allocate(int64_t bytes) {
  if (bytes == 0) return nullptr;
  const std::size_t size = as_size(bytes);
  const std::size_t alignment = size >= huge_page ? huge_page : size >= page ? 64 : alignof(std::max_align_t);
  void* data = nullptr;
  if (posix_memalign(&data, alignment, size) != 0) {
    fail(ErrorClass::NoMem, "out of memory: cannot allocate ", bytes, " bytes");
  }
  advise_huge_pages(data, size);
  return data;
}

}  // namespace typeflat::detail

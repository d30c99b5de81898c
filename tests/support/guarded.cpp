#include "guarded.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "typemap.hpp"

namespace typeflat::test {
namespace {

int64_t page_size() { return getpagesize(); }

Numbers first_offsets(int64_t size) {
  Numbers offsets(at(size));
  std::iota(offsets.begin(), offsets.end(), 0);
  return offsets;
}

}  // namespace

Guarded::Guarded(Random& random, int64_t size) : Guarded(random, first_offsets(size)) {}

Guarded::Guarded(Random& random, const Numbers& offsets) {
  const int64_t page = page_size();
  if (!offsets.empty()) {
    lowest_ = std::ranges::min(offsets);
    highest_ = std::ranges::max(offsets) + 1;
  }
  const int64_t size = highest_ - lowest_;
  origin_ = page - lowest_ + random.pick<int64_t>({0, (page - (size % page)) % page, random.between(1, 63)});
  readable_.resize(at((size / page) + 4));
  for (const int64_t offset : offsets) readable_[at((origin_ + offset) / page)] = true;
  mapping_ = static_cast<std::byte*>(
      mmap(nullptr, readable_.size() * at(page), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  for (std::size_t i = 0; i < readable_.size(); ++i) {
    if (readable_[i]) {
      random.fill({mapping_ + (i * at(page)), at(page)});
    } else if (mprotect(mapping_ + (i * at(page)), at(page), PROT_NONE) != 0) {
      throw std::runtime_error("cannot set a guard page");
    }
  }
}

Guarded::~Guarded() { munmap(mapping_, readable_.size() * at(page_size())); }

Bytes Guarded::snapshot() const {
  const std::size_t page = at(page_size());
  Bytes bytes(readable_.size() * page);
  for (std::size_t i = 0; i < readable_.size(); ++i) {
    if (readable_[i]) std::copy_n(mapping_ + (i * page), page, &bytes[i * page]);
  }
  return bytes;
}

Bytes Guarded::snapshot_after(const Bytes& packed, const Numbers& offsets) const {
  Bytes bytes = snapshot();
  scatter(packed, bytes.data() + origin_, offsets);
  return bytes;
}

}  // namespace typeflat::test

#pragma once

#include "testing.hpp"

namespace typeflat::test {

/// Random bytes around a set of offsets. Every page that holds none of them faults, and the lowest or the
/// highest of them lies against such a page, unless a random alignment is drawn instead.
class Guarded {
 public:
  Guarded(Random& random, const Numbers& offsets);
  /// Offsets 0 to `size` - 1.
  Guarded(Random& random, int64_t size);
  Guarded(const Guarded&) = delete;
  Guarded& operator=(const Guarded&) = delete;
  ~Guarded();

  /// The address of offset 0.
  [[nodiscard]] std::byte* base() const { return mapping_ + origin_; }
  /// From the lowest offset to the highest.
  [[nodiscard]] std::span<std::byte> span() const { return {base() + lowest_, at(highest_ - lowest_)}; }
  [[nodiscard]] Bytes bytes() const { return {span().begin(), span().end()}; }
  /// Every byte, gaps included, with zeros for the pages that fault.
  [[nodiscard]] Bytes snapshot() const;
  /// What `snapshot` would give after `packed` was scattered to `offsets`.
  [[nodiscard]] Bytes snapshot_after(const Bytes& packed, const Numbers& offsets) const;

 private:
  int64_t lowest_ = 0;
  int64_t highest_ = 0;
  int64_t origin_ = 0;
  std::vector<bool> readable_;
  std::byte* mapping_ = nullptr;
};

}  // namespace typeflat::test

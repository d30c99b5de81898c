#pragma once

#include "buffer.hpp"
#include "kernels/kernels.hpp"

namespace typeflat::detail::exchanging {

/// `unpack_combine` for packed data that comes in successive pieces, which may cut an element.
class Combining {
 public:
  /// Throws if `op` is not defined on one of the elements. The instances are not empty.
  Combining(const Layout& layout, int64_t count, Op op);

  /// Combines positions [begin, end) into `buffer`, which holds the instances.
  void apply(const TypedBuffer& buffer, const std::byte* packed, int64_t begin, int64_t end);

 private:
  /// An element of which only the first bytes have come.
  struct Cut {
    Segment place{0, 0};
    Combiner combiner = nullptr;
    int64_t known = 0;
    std::array<std::byte, UINT8_MAX> bytes{};
  };

  [[nodiscard]] Combiner combiner_of(Element element) const;
  /// Returns the bytes that it took.
  int64_t continue_cut(std::byte* memory, const std::byte* packed, int64_t size);
  void apply_gathered(const TypedBuffer& buffer, const std::byte* packed, int64_t begin, int64_t end) const;
  void apply_by_runs(std::byte* memory, const std::byte* packed, int64_t begin, int64_t end);

  NodePtr instances_;
  std::vector<std::pair<Element, Combiner>> combiners_;
  bool gathers_;
  Cut cut_;
};

}  // namespace typeflat::detail::exchanging

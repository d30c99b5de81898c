#pragma once

#include <functional>

#include "choose/choose.hpp"

// Which bytes the shares of a window select between them.
namespace typeflat::detail {

/// The bounds and figures of shares, none of which is empty.
struct Hull {
  Range range{INT64_MAX, 0};
  int64_t bytes = 0;
  int64_t runs = 0;

  explicit Hull(std::span<const Share> shares);
  [[nodiscard]] Load load() const { return {bytes, runs, range.size()}; }
};

/// Calls `visit` on each longest range that the shares cover, in rising order, until it returns false.
void for_each_covered(std::span<const Share> shares, const Hull& hull,
                      const std::function<bool(Range)>& visit);

/// Calls `visit(shares, hull)` on the parts between the bounds of windows and large gaps, in rising order.
void for_each_cluster(std::span<const Share> shares, const Hull& hull, const Settings& settings,
                      const std::function<void(std::span<const Share>, const Hull&)>& visit);

}  // namespace typeflat::detail

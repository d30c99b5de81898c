#pragma once

#include "memory/pattern.hpp"

namespace typeflat::detail {

/// Maps `hull` and has the kernel store the shares, so that a full disk or a truncation is a failure and not
/// a signal. It touches only the pages that hold a run. Returns whether every byte was stored.
bool store_through_mapping(int descriptor, std::span<const Share> shares, Range hull);

}  // namespace typeflat::detail

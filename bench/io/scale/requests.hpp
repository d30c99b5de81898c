#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "typeflat/layout.hpp"

namespace typeflat::bench::scale {

inline constexpr std::array<std::string_view, 4> shapes{"block3d", "lattice4d", "interleave", "map"};

/// The file bytes of each rank, about `bytes` each. Together they fill a file.
std::vector<Layout> requests_of(std::string_view shape, int ranks, std::int64_t bytes);

}  // namespace typeflat::bench::scale

#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "typeflat/layout.hpp"

namespace typeflat {

/// A Layout as versioned, portable bytes, about as compact as its compiled form.
std::vector<std::byte> serialize(const Layout& layout);

/// The way back. Any input is safe: what is not a whole, valid Layout throws, and time and memory are
/// linear in `bytes.size()`.
Layout deserialize(std::span<const std::byte> bytes);

}  // namespace typeflat

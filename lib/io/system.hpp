#pragma once

#include <optional>
#include <string>

#include "check.hpp"

// What the operating system says of a file, apart from any MPI.
namespace typeflat::detail {

/// The name under which the system knows a path that may start with a driver's prefix, such as "lustre:".
/// Hosts differ on prefixes, so there is none unless just one of the two names exists.
std::optional<std::string> posix_name(const std::string& path);

/// Not negative. For names that no other job takes.
int64_t random_token();

/// The offset beyond which a write would raise SIGXFSZ in this process.
int64_t file_size_limit();
void require_within_limit(int64_t end, int64_t limit);

}  // namespace typeflat::detail

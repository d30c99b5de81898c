#include "system.hpp"

#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

namespace typeflat::detail {

std::optional<std::string> posix_name(const std::string& path) {
  const auto exists = [](const std::string& name) { return access(name.c_str(), F_OK) == 0; };
  const std::size_t end = path.find_first_of(":/");
  const bool bare_exists = end != std::string::npos && path[end] == ':' && exists(path.substr(end + 1));
  if (exists(path) == bare_exists) return std::nullopt;
  return bare_exists ? path.substr(end + 1) : path;
}

int64_t random_token() {
  int64_t token = 0;
  if (getentropy(&token, sizeof(token)) != 0) fail(ErrorClass::Other, "the system has no random bytes");
  return token & INT64_MAX;
}

int64_t file_size_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  syscall(SYS_getrlimit, RLIMIT_FSIZE, &limit);  // The C library takes prlimit, at twice the cost.
  return static_cast<int64_t>(std::min<rlim_t>(limit.rlim_cur, INT64_MAX));
}

void require_within_limit(int64_t end, int64_t limit) {
  if (end > limit)
    fail(ErrorClass::Io, "the file would reach byte ", end, ", beyond the file size limit (RLIMIT_FSIZE) of ",
         limit);
}

}  // namespace typeflat::detail

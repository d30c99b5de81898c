#include "caches.hpp"

#include <algorithm>
#include <fstream>
#include <string>

namespace typeflat::detail {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// From Linux, since `sysconf` adds up the separate caches of an AMD socket, and knows none on Arm.
std::int64_t cache_size(int index, std::int64_t usual) {
  std::int64_t kibibytes = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) + "/size") >> kibibytes;
  return kibibytes > 0 ? kibibytes * 1024 : usual;
}

}  // namespace

const Caches& caches() {
  // A larger last level is shared by dozens of cores.
  constexpr std::int64_t largest_share = 48 * mebibyte;
  static const Caches sizes{cache_size(2, mebibyte), std::min(cache_size(3, 32 * mebibyte), largest_share)};
  return sizes;
}

}  // namespace typeflat::detail

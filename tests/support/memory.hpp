#pragma once

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "testing.hpp"

namespace typeflat::test {

/// Lets the process map only `spare` more bytes, for a scope.
class MemoryCap {
 public:
  explicit MemoryCap(int64_t spare) {
    int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &old_);
    const rlimit capped{at((pages * getpagesize()) + spare), old_.rlim_max};
    setrlimit(RLIMIT_AS, &capped);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &old_); }

 private:
  rlimit old_{};
};

/// The process's own pages that are in memory, without those of files.
inline int64_t resident_bytes() {
  int64_t mapped = 0;
  int64_t resident = 0;
  int64_t shared = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> shared;
  return (resident - shared) * getpagesize();
}

/// The peak resident memory that `action` adds, in bytes.
template <class Action>
double added_memory(Action action) {
  const auto peak = [] {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) continue;
    double kibibytes = 0;
    status >> kibibytes;
    return kibibytes * 1024;
  };
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the peak.
  const double before = peak();
  action();
  return peak() - before;
}

inline int64_t heap_in_use() { return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); }

/// The heap bytes that 100,000 calls of `cycle` keep, after 1,000 have filled the caches.
template <class Cycle>
int64_t kept_by_cycles(Cycle cycle) {
  int64_t before = 0;
  for (int i = 0; i < 101000; ++i) {
    if (i == 1000) before = heap_in_use();
    cycle(i);
  }
  return heap_in_use() - before;
}

}  // namespace typeflat::test

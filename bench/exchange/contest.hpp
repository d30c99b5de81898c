#pragma once

#include "measure.hpp"

namespace typeflat::bench {

/// Several ways to do one exchange.
struct Contest {
  std::string group;
  std::string name;
  std::function<Exchange()> plan;
  const void* source;
  void* destination;
  std::vector<std::pair<std::string, std::function<void()>>> peers;
  std::function<void()> spoil;
  std::function<bool()> is_right;
  std::function<void()> floor{};  ///< A plain copy of as many bytes, which no way can much beat.
};

/// Whether "group/name" matches the command line's filter.
bool is_wanted(const std::string& group, const std::string& name);

/// Checks each way, times them in turn, and prints the median seconds of each as a line of JSON.
void hold(const Contest& contest);

/// One of a few buffers, which all contests share so that pages are faulted in only once.
std::span<std::byte> kept_buffer(std::size_t index, int64_t size);

/// A ring of messages of each drawn shape.
void race_shifts(int64_t seed);
/// Halos and redistributions of 3-d arrays.
void race_arrays();

}  // namespace typeflat::bench

#pragma once

#include <functional>
#include <string>
#include <vector>

#include "host_types.hpp"
#include "memory.hpp"

// What all benchmark programs measure with.
namespace typeflat::bench {

using namespace test;

constexpr int64_t kib = 1024;
constexpr int64_t mib = kib * kib;

/// Throws unless a result is right.
void require(bool condition, std::string_view what);

/// The value of an environment variable, or `otherwise`.
std::string setting(const char* name, const std::string& otherwise);

/// The seconds that `action` takes on the slowest rank, from a barrier.
double time_collective(const std::function<void()>& action);

/// The side of the cube of items whose size is nearest to `size`.
int nearest_side(int64_t size, int64_t item_size, int dimensions);

double median(std::vector<double> values);

/// The MPI and its version.
std::string host_name();

}  // namespace typeflat::bench

#include "measure.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace typeflat::bench {

void require(bool condition, std::string_view what) {
  if (!condition) throw std::runtime_error("wrong result: " + std::string(what));
}

std::string setting(const char* name, const std::string& otherwise) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

double time_collective(const std::function<void()>& action) {
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = -MPI_Wtime();
  action();
  seconds += MPI_Wtime();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

int nearest_side(int64_t size, int64_t item_size, int dimensions) {
  const double items = static_cast<double>(size) / static_cast<double>(item_size);
  return std::max(1, static_cast<int>(std::lround(std::pow(items, 1.0 / dimensions))));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::string host_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  const std::size_t digits = version.find_first_of("0123456789");
  return (version.starts_with("Open MPI") ? "Open MPI " : version.substr(0, version.find(' ') + 1)) +
         version.substr(digits, version.find_first_not_of("0123456789.", digits) - digits);
}

}  // namespace typeflat::bench

#pragma once

#include <functional>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "typeflat/core.hpp"

namespace typeflat {
inline std::ostream& operator<<(std::ostream& out, const Segment& s) {
  return out << '(' << s.offset << ',' << s.length << ')';
}
}  // namespace typeflat

namespace typeflat::test {

using std::int64_t;
using Bytes = std::vector<std::byte>;
using Ints = std::vector<int>;
using List = std::vector<Segment>;
using Numbers = std::vector<int64_t>;

/// The exit code that CTest reports as a skip.
constexpr int skipped = 77;
int run_tests(int argc, char** argv);

constexpr std::size_t at(int64_t index) { return static_cast<std::size_t>(index); }

/// Seeds for a property test. `TYPEFLAT_TEST_SEED` moves them, and `TYPEFLAT_TEST_SCALE` multiplies their
/// number.
Numbers seeds(int64_t count);

class Random {
 public:
  explicit Random(int64_t seed) : engine_(at(seed)) {}
  /// In [low, high], the same with every standard library.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % at(high - low + 1));
  }
  bool one_in(int64_t n) { return between(1, n) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  template <class T>
  void shuffle(std::vector<T>& values) {
    for (int64_t i = std::ssize(values) - 1; i > 0; --i) std::swap(values[at(i)], values[at(between(0, i))]);
  }
  void fill(std::span<std::byte> bytes);
  Bytes bytes(int64_t size);

 private:
  std::mt19937_64 engine_;
};

/// "" if `action` throws an Error of `error_class` whose message contains `text`; otherwise what happened
/// instead.
std::string mismatch(const std::function<void()>& action, ErrorClass error_class, const std::string& text);

Ints counting(int count, int first = 0);
Bytes from_hex(std::string_view hex);
Bytes bytes_of(const std::vector<int>& values);

}  // namespace typeflat::test

#define CHECK_ERROR(expression, error_class, text)                                                          \
  CHECK(typeflat::test::mismatch([&] { static_cast<void>(expression); }, typeflat::ErrorClass::error_class, \
                                 text) == std::string())

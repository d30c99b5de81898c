#include "catch.hpp"
#include "sample.hpp"

namespace typeflat::test {
namespace {

/// Some columns of a matrix, and where each of their packed bytes lies.
struct Matrix {
  Layout column;
  int64_t columns;
  Numbers offsets;

  explicit Matrix(Random& random) {
    const int64_t item = random.pick<int64_t>({1, 1, 2, 2, 4, 4, 8, 16, 3, 24});
    const auto side = [&] { return random.between(2, random.pick<int64_t>({5, 18, 40, 600 / item})); };
    columns = side();
    const int64_t rows =
        columns < 20 && random.one_in(8) ? 10000 / item / columns : std::min(side(), 8000 / columns);
    const int64_t pitch = (item * columns) + random.pick<int64_t>({0, 0, 0, item, 5, 4090, 8192});
    const int64_t jitter = random.one_in(5) ? 3 : 0;
    const int64_t direction = random.one_in(8) ? -1 : 1;
    List runs;
    for (int64_t row = 0, start = 0; row < rows;
         ++row, start += direction * pitch * random.between(1, 1 + jitter))
      runs.push_back({start, item});
    column = resized(from_segments(runs), 0, item);
    for (int64_t i = 0; i < columns; ++i) {
      for (const Segment& run : runs) {
        for (int64_t byte = 0; byte < item; ++byte) offsets.push_back(run.offset + (i * item) + byte);
      }
    }
  }
};

TEST_CASE("matrices of any shape are transposed, at once and in pieces", "[kernels]") {
  for (const int64_t seed : seeds(300)) {
    Random random(seed);
    const Matrix matrix(random);
    const Guarded memory(random, matrix.offsets);
    const int64_t size = std::ssize(matrix.offsets);
    const int64_t cut = random.between(0, size - 1);
    for (const auto& [begin, end] : {std::pair(int64_t{0}, size), {cut, random.between(cut + 1, size)}}) {
      INFO("seed " << seed << ": " << matrix.columns << " x " << matrix.column.describe() << ", bytes "
                   << begin << " to " << end);
      const Numbers offsets(matrix.offsets.begin() + begin, matrix.offsets.begin() + end);
      const Guarded packed(random, end - begin);
      const Bytes unpacked = memory.snapshot_after(packed.bytes(), offsets);
      unpack_from(begin, matrix.column, packed.span(), memory.base(), matrix.columns);
      REQUIRE(same(memory.snapshot(), unpacked));
      const Bytes surroundings = packed.snapshot();
      random.fill(packed.span());
      pack_from(begin, matrix.column, memory.base(), matrix.columns, packed.span());
      REQUIRE(same(packed.snapshot(), surroundings));
    }
  }
}

}  // namespace
}  // namespace typeflat::test


#include <cstdlib>

#include "typeflat/core.hpp"

namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

/// Whatever the reader accepts must behave as any other Layout does.
void exercise(const typeflat::Layout& layout) {
  const typeflat::Layout again = typeflat::deserialize(typeflat::serialize(layout));
  require(again.size() == layout.size() && again.segment_count() == layout.segment_count());
  require(!layout.describe().empty());
  if (layout.size() > 4096 || layout.true_lower_bound() < 0 || layout.true_upper_bound() > 4096) return;
  std::vector<std::byte> source(4096);
  for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<std::byte>(i * 7);
  std::vector<std::byte> expected;
  for (const auto [offset, length] : layout.segments()) {
    expected.insert(expected.end(), source.begin() + offset, source.begin() + offset + length);
  }
  std::vector<std::byte> packed(expected.size());
  typeflat::pack(layout, source.data(), 1, packed);
  require(packed == expected);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  typeflat::Layout layout;
  try {
    layout = typeflat::deserialize(std::as_bytes(std::span(data, size)));
  } catch (const typeflat::Error&) {
    return 0;
  }
  exercise(layout);
  return 0;
}

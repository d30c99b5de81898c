#pragma once

#include "recipe.hpp"

namespace typeflat::test {

/// The model: the standard's typemap, element by element. It shares no code with the library.
struct Typemap {
  struct Entry {
    int64_t offset;
    Element element;
  };
  std::vector<Entry> entries;
  std::optional<int64_t> lower_marker;
  std::optional<int64_t> upper_marker;
  int64_t lower = 0;
  int64_t extent = 0;

  /// Appends `count` instances of `type` at `offset`.
  void add(const Typemap& type, int64_t offset, int64_t count = 1);
  [[nodiscard]] Typemap times(int64_t count) const;
  /// The offset of every byte, in order.
  [[nodiscard]] Numbers offsets() const;
  [[nodiscard]] List segments() const;
};

Typemap typemap_of(const Recipe& recipe);

List segments_of(const Numbers& offsets);
bool has_repeats(Numbers offsets);
Bytes gather(const std::byte* base, const Numbers& offsets);
void scatter(const Bytes& packed, std::byte* base, const Numbers& offsets);

}  // namespace typeflat::test

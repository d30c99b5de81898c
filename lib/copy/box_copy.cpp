#include "typeflat/box_copy.hpp"

#include <bit>
#include <cstring>

#include "buffer.hpp"
#include "nest.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// Fills `rows` by `planes` rows with a repeated word, straight from a register.
template <std::size_t Store, bool IsFar = false>
void fill_rows(std::byte* to, std::uint64_t word, int64_t length, SharedLoop rows, SharedLoop planes) {
  const std::array words{word, word};
  const int64_t ahead = IsFar ? prefetch_distance(length, rows.to_stride) : 0;
  for (; planes.count > 0; --planes.count, to += planes.to_stride) {
    std::byte* row = to;
    for (int64_t left = rows.count; left > 0; --left, row += rows.to_stride) {
      std::memcpy(row, words.data(), Store);
      int64_t done = 16;
      for (; IsFar && done < length - 64; done += 64) {
        __builtin_prefetch(row + done + ahead);
        for (int i = 0; i < 64; i += 16) std::memcpy(row + done + i, words.data(), 16);
      }
      if (Store == 16 && length > 32) {
        // At most 64 bytes are left.
        std::memcpy(row + std::min(done, length - 16), words.data(), 16);
        if (IsFar || length > 48) std::memcpy(row + length - 32, words.data(), 16);
        if (IsFar) std::memcpy(row + length - 48, words.data(), 16);
      }
      std::memcpy(row + length - Store, words.data(), Store);
    }
  }
}

/// Fills a box of up to three dimensions, whose elements fit a word, if it is too small or too large for wide
/// moves to pay. Returns false for any other.
bool fill_with_words(const Shape& shape, std::byte* to, const Box& box, std::span<const std::byte> value) {
  const std::size_t rank = shape.rank();
  const int64_t size = std::ssize(value);
  if (rank == 0 || rank > 3 || size > 8 || !std::has_single_bit(value.size())) return false;
  const auto loop = [&](std::size_t outwards) {
    if (outwards >= rank) return SharedLoop{1, 0, 0};
    const std::size_t i = shape.dimension_at(rank - 1 - outwards);
    return SharedLoop{box.count[i], 0, shape.strides()[i] * size};
  };
  const int64_t length = loop(0).count * size;
  const int64_t rows = loop(1).count * loop(2).count;
  const bool is_small = length >= 4 && length <= 64 && rows <= 64;
  if (!is_small && !lie_beyond_caches(length, rows)) return false;
  const auto repeated = [&]<class Word>(Word word) {
    std::memcpy(&word, value.data(), sizeof(word));
    return word * (UINT64_MAX / std::numeric_limits<Word>::max());
  };
  const std::uint64_t word = size == 8   ? repeated(std::uint64_t{})
                             : size == 4 ? repeated(std::uint32_t{})
                             : size == 2 ? repeated(std::uint16_t{})
                                         : repeated(std::uint8_t{});
  if (!is_small) {
    fill_rows<16, true>(to, word, length, loop(1), loop(2));
  } else if (length >= 16) {
    fill_rows<16>(to, word, length, loop(1), loop(2));
  } else {
    (length >= 8 ? fill_rows<8> : fill_rows<4>)(to, word, length, loop(1), loop(2));
  }
  return true;
}

}  // namespace

void copy_strided(const Coordinates& count, const void* source, const Coordinates& source_strides,
                  void* destination, const Coordinates& destination_strides, int64_t element_size) {
  require_rank("source_strides", source_strides, count.size());
  require_rank("destination_strides", destination_strides, count.size());
  Nest nest(element_size);
  int64_t reach = 0;
  for (std::size_t i = count.size(); i-- > 0;) {
    for (const int64_t stride : {source_strides[i], destination_strides[i]}) {
      if (count_in(i, "count", count[i]) > 1)
        reach = scaled_in(i, scaled_in(i, stride, stride < 0 ? -1 : 1), count[i], reach);
    }
    nest.add(i, count[i], source_strides[i], destination_strides[i]);
  }
  nest.run(source, 0, destination, 0);
}

void copy_box(const Shape& source_shape, const void* source, const Box& box, const Shape& destination_shape,
              void* destination, const Coordinates& destination_start, int64_t element_size) {
  const int64_t from = source_shape.require_inside(box.start, box.count);
  const int64_t to = destination_shape.require_inside(destination_start, box.count);
  Nest nest(element_size);
  if (box.empty()) return;
  require_addressable(source_shape, element_size);
  require_addressable(destination_shape, element_size);
  for (std::size_t level = box.rank(); level-- > 0;) {
    const std::size_t i = destination_shape.dimension_at(level);
    nest.add(i, box.count[i], source_shape.strides()[i] * element_size,
             destination_shape.strides()[i] * element_size);
  }
  nest.run(source, from * element_size, destination, to * element_size);
}

void fill_box(const Shape& shape, void* destination, const Box& box, std::span<const std::byte> value) {
  const int64_t first = shape.require_inside(box.start, box.count);
  const int64_t size = std::ssize(value);
  if (size == 0) fail(ErrorClass::Arg, "the value to fill with is empty");
  if (box.empty()) return;
  require_addressable(shape, size);
  const std::byte* values = checked_packed(value, size);
  if (destination != nullptr && fill_with_words(shape, address_at(destination, first * size), box, value))
    return;
  // Every row is copied from one piece of a row, which is made here.
  alignas(64) std::array<std::byte, 16384> row;
  const std::size_t fastest = shape.rank() == 0 ? 0 : shape.dimension_at(shape.rank() - 1);
  const int64_t width = shape.rank() == 0 ? 1 : box.count[fastest];
  const bool fits = multiply(width, size) <= std::ssize(row);
  const int64_t piece = fits ? width : std::max<int64_t>(std::ssize(row) / size, 1);
  if (piece > 1) {
    copy_loops(size, std::array{SharedLoop{piece, 0, size}}, values, row.data());
    values = row.data();
  }
  const auto fill_pieces = [&](int64_t start, int64_t pieces, int64_t elements) {
    Nest nest(elements * size);
    nest.add(fastest, pieces, 0, piece * size);
    for (std::size_t i = shape.rank(); i-- > 0;) {
      if (i != fastest) nest.add(i, box.count[i], 0, shape.strides()[i] * size);
    }
    nest.run(values, 0, destination, multiply(first + start, size));
  };
  if (fits) return fill_pieces(0, 1, width);
  fill_pieces(0, width / piece, piece);
  if (width % piece != 0) fill_pieces(width - (width % piece), 1, width % piece);
}

}  // namespace typeflat

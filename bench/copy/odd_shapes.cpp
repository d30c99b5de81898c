#include "odd_shapes.hpp"

#include <cmath>
#include <cstring>
#include <sstream>

namespace typeflat::bench {
namespace {

constexpr int64_t largest_extent = 256 * mib;

class OddShapes {
 public:
  OddShapes(HostTypes& host, int64_t size, int64_t seed) : host_(host), size_(size), random_(seed) {}

  OddShape byte_runs() {
    const int length = log_draw(1, std::min<int64_t>(100000, size_ / 2));
    return runs(length, length + log_draw(1, std::max(4 * length, 400)));
  }

  OddShape word_runs() {
    const int word = random_.pick({4, 8, 8, 16});
    const int length = log_draw(1, std::min<int64_t>(300, size_ / word / 2));
    return runs(word * length, word * (length + log_draw(1, 200)));
  }

  /// A few columns of a matrix whose pitch is a power of two.
  OddShape columns() {
    const int pitch = 1 << draw(7, 14);
    return runs(random_.pick({1, 2, 4, 8, 8, 8, 16}) * (random_.one_in(2) ? 1 : draw(2, 7)), pitch);
  }

  /// Interleaved in memory, and a plane each when packed.
  OddShape channels() {
    const int element = random_.pick({1, 2, 4});
    const int count = log_draw(2, 16);
    return matrix(element, items(int64_t{element} * count), count, count);
  }

  /// A plane each in memory, and interleaved when packed.
  OddShape planes() {
    const int element = random_.pick({1, 2, 4, 8});
    const int count = log_draw(2, 16);
    const int width = items(int64_t{element} * count);
    return matrix(element, count, width, width + draw(0, 9));
  }

  OddShape transposes() {
    const int element = random_.pick({1, 2, 3, 4, 8, 12, 16, 24, 40});
    const int side = std::max(nearest_side(size_, element, 2), 2);
    const int columns = random_.one_in(3) ? static_cast<int>(std::bit_floor(at(side))) : side;
    return matrix(element, items(int64_t{element} * columns), columns, columns + random_.pick({0, 0, 1, 6}));
  }

  /// The half of a cube that one rank sends another, with its axes in another order.
  OddShape redistributions() {
    const int element = random_.pick({8, 16});
    const int n = 2 * std::max(nearest_side(size_ / 4, element, 3), 1);
    const int64_t row = int64_t{element} * n;
    const std::array<int64_t, 3> strides = random_.pick<std::array<int64_t, 3>>(
        {{element, row, row * n}, {element, row * n, row}, {row * n, element, row}});
    const std::array counts{strides[0] == element ? n / 2 : n, strides[1] == element ? n / 2 : n, n};
    MPI_Datatype type = bytes(element);
    for (std::size_t i = 3; i-- > 0;)
      type = host_.make(MPI_Type_create_hvector, counts[i], 1, strides[i], type);
    OddShape shape = finish(type, 1, element, " B, ", counts[0], "@", strides[0], " ", counts[1], "@",
                            strides[1], " ", n, "@", strides[2]);
    (element == 8 ? add_tiled_loops<8> : add_tiled_loops<16>)(shape.specimen, counts, strides);
    return shape;
  }

  OddShape nests() {
    const int element = random_.pick({1, 2, 4, 8, 8, 16, 72});
    Ints sizes;
    Ints counts;
    std::ostringstream text;
    int64_t size = element;
    int64_t extent = element;
    for (int left = draw(3, 5); left > 0; --left) {
      const int64_t room = std::max<int64_t>(std::min(size_ / size, largest_extent / extent / 2), 1);
      counts.push_back(left == 1 ? static_cast<int>(room)
                                 : log_draw(1, int64_t{2} * nearest_side(room, 1, left)));
      sizes.push_back(counts.back() + (left == 1 ? 0 : log_draw(1, counts.back() + 3)));
      size *= counts.back();
      extent *= sizes.back();
      text << ' ' << counts.back() << '/' << sizes.back();
    }
    return finish(host_.make(MPI_Type_create_subarray, static_cast<int>(sizes.size()), sizes, counts,
                             Ints(sizes.size(), 0), MPI_ORDER_FORTRAN, bytes(element)),
                  1, element, " B,", text.str());
  }

  OddShape structs() {
    const Record item = record();
    return finish(item.type, items(item.size, item.extent), item.text);
  }

  OddShape struct_lists() {
    const Record item = record();
    const int step = log_draw(2, 12);
    Ints indices(at(items(item.size, int64_t{item.extent} * step)));
    for (int last = -1; int& index : indices) index = last += draw(1, step);
    const bool is_shuffled = random_.one_in(2);
    if (is_shuffled) random_.shuffle(indices);
    OddShape shape = finish(
        host_.make(MPI_Type_create_indexed_block, static_cast<int>(indices.size()), 1, indices, item.type), 1,
        item.text, is_shuffled ? ", shuffled" : ", sorted");
    shape.specimen.scattered = is_shuffled;
    return shape;
  }

  OddShape ragged_lists() {
    const int element = random_.pick({1, 4, 8});
    const int longest = log_draw(2, std::min<int64_t>(2000, size_ / element / 4));
    const int widest_gap = log_draw(1, int64_t{8} * longest);
    Ints lengths(at(std::min(
        items(int64_t{element} * (longest + 1) / 2, int64_t{element} * (longest + widest_gap)), 1 << 20)));
    Ints starts;
    for (int end = 0; int& length : lengths) {
      starts.push_back(end + draw(1, widest_gap));
      length = draw(1, longest);
      end = starts.back() + length;
    }
    return finish(
        host_.make(MPI_Type_indexed, static_cast<int>(starts.size()), lengths, starts, bytes(element)), 1,
        element, " B, runs to ", longest, ", gaps to ", widest_gap);
  }

 private:
  struct Record {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int size = 0;
    int extent = 0;
    std::string text;
  };

  int draw(int low, int high) { return static_cast<int>(random_.between(low, high)); }
  int log_draw(int64_t low, int64_t high) { return static_cast<int>(log_between(random_, low, high)); }
  [[nodiscard]] int items(int64_t size, int64_t extent = 1) const {
    return static_cast<int>(std::max<int64_t>(std::min(size_ / size, largest_extent / extent), 2));
  }

  /// Made of the widest words that fit, as a program's would be.
  MPI_Datatype bytes(int size) {
    const int word = std::min(size & -size, 8);
    MPI_Datatype type = word == 8 ? MPI_DOUBLE : word == 4 ? MPI_FLOAT : word == 2 ? MPI_SHORT : MPI_BYTE;
    return size == word ? type : host_.make(MPI_Type_contiguous, size / word, type);
  }

  OddShape runs(int length, int stride) {
    const int count = items(length, stride);
    return finish(host_.make(MPI_Type_create_hvector, count, 1, stride, bytes(length)), 1, count, " x ",
                  length, "@", stride);
  }

  OddShape matrix(int element, int rows, int columns, int pitch) {
    MPI_Datatype column = host_.make(MPI_Type_vector, rows, 1, pitch, bytes(element));
    return finish(host_.make(MPI_Type_create_resized, column, 0, element), columns, element, " B, ", rows,
                  " x ", columns, "/", pitch);
  }

  Record record() {
    Record item;
    Ints lengths;
    HostTypes::Addresses offsets;
    std::vector<MPI_Datatype> types;
    const int widest_gap = log_draw(4, 100);
    for (int left = log_draw(2, 16); left > 0; --left) {
      const int word = random_.pick({1, 2, 4, 4, 8, 8, 8});
      const int gap = random_.one_in(3) ? 0 : draw(1, widest_gap);
      types.push_back(bytes(word));
      lengths.push_back(random_.one_in(2) ? 1 : log_draw(2, 12));
      const int offset = (item.extent + gap + word - 1) / word * word;
      offsets.push_back(offset);
      item.size += word * lengths.back();
      item.extent = offset + (word * lengths.back());
    }
    item.extent = (item.extent + draw(1, widest_gap) + 7) / 8 * 8;
    MPI_Datatype fields =
        host_.make(MPI_Type_create_struct, static_cast<int>(types.size()), lengths, offsets, types);
    item.type = host_.make(MPI_Type_create_resized, fields, 0, item.extent);
    item.text = std::to_string(types.size()) + " fields, " + std::to_string(item.size) + "@" +
                std::to_string(item.extent);
    return item;
  }

  /// Tiles the axis that is adjacent in memory with the one that is adjacent when packed.
  template <int64_t Element>
  static void add_tiled_loops(Specimen& shape, std::array<int, 3> counts, std::array<int64_t, 3> strides) {
    const auto each_element = [=](auto move) {
      constexpr int64_t tile = 16;
      const std::size_t across = strides[0] == Element ? 0 : 1;
      const std::size_t other = 1 - across;
      const std::array steps{Element * counts[2] * counts[1], Element * counts[2]};
      for (int64_t plane = 0; plane < counts[other]; ++plane) {
        for (int64_t left = 0; left < counts[across]; left += tile) {
          for (int64_t top = 0; top < counts[2]; top += tile) {
            for (int64_t x = left; x < std::min<int64_t>(left + tile, counts[across]); ++x) {
              for (int64_t y = top; y < std::min<int64_t>(top + tile, counts[2]); ++y) {
                move((plane * strides[other]) + (x * Element) + (y * strides[2]),
                     (plane * steps[other]) + (x * steps[across]) + (y * Element));
              }
            }
          }
        }
      }
    };
    shape.pack = [=](const std::byte* memory, std::byte* packed) {
      each_element([=](int64_t from, int64_t to) { std::memcpy(packed + to, memory + from, Element); });
    };
    shape.unpack = [=](std::byte* memory, const std::byte* packed) {
      each_element([=](int64_t to, int64_t from) { std::memcpy(memory + to, packed + from, Element); });
    };
  }

  static OddShape finish(MPI_Datatype type, int count, const auto&... words) {
    OddShape shape;
    shape.specimen.type = HostTypes::committed(type);
    shape.specimen.count = count;
    const Layout all = contiguous(count, flatten(type));
    shape.specimen.size = all.size();
    shape.specimen.extent = all.true_upper_bound();
    std::ostringstream text;
    (text << ... << words);
    shape.description = text.str();
    return shape;
  }

  HostTypes& host_;
  int64_t size_;
  Random random_;
};

constexpr auto odd_makers = std::to_array<std::pair<std::string_view, OddShape (OddShapes::*)()>>({
    {"byte_runs", &OddShapes::byte_runs},
    {"word_runs", &OddShapes::word_runs},
    {"columns", &OddShapes::columns},
    {"channels", &OddShapes::channels},
    {"planes", &OddShapes::planes},
    {"transposes", &OddShapes::transposes},
    {"redistributions", &OddShapes::redistributions},
    {"nests", &OddShapes::nests},
    {"structs", &OddShapes::structs},
    {"struct_lists", &OddShapes::struct_lists},
    {"ragged_lists", &OddShapes::ragged_lists},
});

}  // namespace

std::vector<std::string> odd_kinds() {
  const auto names = std::views::keys(odd_makers);
  return {names.begin(), names.end()};
}

OddShape make_odd_shape(HostTypes& host, const std::string& kind, int64_t size, int64_t seed) {
  const std::vector<std::string> kinds = odd_kinds();
  OddShapes shapes(host, size, seed);
  return (shapes.*odd_makers.at(at(std::ranges::find(kinds, kind) - kinds.begin())).second)();
}

int64_t log_between(Random& random, int64_t low, int64_t high) {
  constexpr int64_t steps = 1 << 20;
  const double share = static_cast<double>(random.between(0, steps - 1)) / steps;
  const double ratio = static_cast<double>(std::max(low, high) + 1) / static_cast<double>(low);
  return static_cast<int64_t>(static_cast<double>(low) * std::pow(ratio, share));
}

}  // namespace typeflat::bench

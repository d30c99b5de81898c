#include "typeflat/box_copy.hpp"

#include "buffer.hpp"
#include "dimensions.hpp"
#include "loops.hpp"
#include "normalise.hpp"
#include "typeflat/copy.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// The loops of a strided copy, with the destination's finest innermost, and fused wherever both sides allow.
class Nest {
 public:
  explicit Nest(int64_t element_size)
      : length_(require_count("element_size", element_size)), bytes_(length_) {}

  void add(std::size_t dimension, int64_t count, int64_t from_stride, int64_t to_stride) {
    bytes_ = scaled_in(dimension, bytes_, count_in(dimension, "count", count));
    if (count <= 1) return;
    from_reach_ =
        scaled_in(dimension, scaled_in(dimension, from_stride, from_stride < 0 ? -1 : 1), count, from_reach_);
    to_reach_ =
        scaled_in(dimension, scaled_in(dimension, to_stride, to_stride < 0 ? -1 : 1), count, to_reach_);
    std::size_t at = depth_++;
    for (; at > 0 && std::abs(loops_[at - 1].to_stride) > std::abs(to_stride); --at)
      loops_[at] = loops_[at - 1];
    loops_[at] = {count, from_stride, to_stride};
  }

  void run(const void* source, int64_t source_offset, void* destination, int64_t destination_offset) {
    if (bytes_ == 0) return;
    if (source == nullptr || destination == nullptr)
      fail(ErrorClass::Buffer, source == nullptr ? "source" : "destination", " is null");
    fuse();
    const std::byte* const from = address_at(source, source_offset);
    std::byte* const to = address_at(destination, destination_offset);
    // Planning pays where shuffles, tiles or prefetching can do better than one move a run.
    const bool gathers =
        depth_ > 0 && length_ < 32 &&
        std::ranges::any_of(loops(), [&](const SharedLoop& loop) { return loop.from_stride == length_; });
    if (bytes_ < 4096 * length_ || (length_ >= 8 && !gathers)) return copy_loops(length_, loops(), from, to);
    copy(layout_of(&SharedLoop::from_stride), from, 1, layout_of(&SharedLoop::to_stride), to, 1);
  }

 private:
  [[nodiscard]] std::span<const SharedLoop> loops() const { return {loops_.data(), depth_}; }

  void fuse() {
    const std::size_t all = std::exchange(depth_, 0);
    for (const SharedLoop loop : std::span(loops_.data(), all)) {
      SharedLoop* const inner = depth_ == 0 ? nullptr : &loops_[depth_ - 1];
      if (inner == nullptr && loop.from_stride == length_ && loop.to_stride == length_) {
        length_ *= loop.count;
      } else if (inner != nullptr && loop.from_stride == inner->count * inner->from_stride &&
                 loop.to_stride == inner->count * inner->to_stride) {
        inner->count *= loop.count;
      } else {
        loops_[depth_++] = loop;
      }
    }
  }

  [[nodiscard]] Layout layout_of(int64_t SharedLoop::* stride) const {
    NodePtr node = make_run(length_, Basic::Byte);
    for (const SharedLoop& loop : loops()) node = make_repeat(loop.count, loop.*stride, node);
    return make_layout({0, node});
  }

  int64_t length_;
  int64_t bytes_;
  int64_t from_reach_ = 0;
  int64_t to_reach_ = 0;
  std::size_t depth_ = 0;
  std::array<SharedLoop, Coordinates::max_rank> loops_;
};

}  // namespace

void copy_strided(const Coordinates& count, const void* source, const Coordinates& source_strides,
                  void* destination, const Coordinates& destination_strides, int64_t element_size) {
  require_rank("source_strides", source_strides, count.size());
  require_rank("destination_strides", destination_strides, count.size());
  Nest nest(element_size);
  for (std::size_t i = count.size(); i-- > 0;)
    nest.add(i, count[i], source_strides[i], destination_strides[i]);
  nest.run(source, 0, destination, 0);
}

void copy_box(const Shape& source_shape, const void* source, const Box& box, const Shape& destination_shape,
              void* destination, const Coordinates& destination_start, int64_t element_size) {
  const int64_t from = source_shape.require_inside(box.start, box.count);
  const int64_t to = destination_shape.require_inside(destination_start, box.count);
  Nest nest(element_size);
  for (std::size_t i = box.rank(); i-- > 0;) {
    nest.add(i, box.count[i], scaled_in(i, source_shape.strides()[i], element_size),
             scaled_in(i, destination_shape.strides()[i], element_size));
  }
  nest.run(source, multiply(from, element_size), destination, multiply(to, element_size));
}

void fill_box(const Shape& shape, void* destination, const Box& box, std::span<const std::byte> value) {
  const int64_t first = shape.require_inside(box.start, box.count);
  const int64_t size = std::ssize(value);
  if (size == 0) fail(ErrorClass::Arg, "the value to fill with is empty");
  if (box.empty()) return;
  // Every row is copied from one piece of a row, which is made here.
  alignas(64) std::array<std::byte, 2048> row;
  const std::size_t fastest = shape.rank() == 0 ? 0 : shape.dimension_at(shape.rank() - 1);
  const int64_t width = shape.rank() == 0 ? 1 : box.count[fastest];
  const bool fits = multiply(width, size) <= std::ssize(row);
  const int64_t piece = fits ? width : std::max<int64_t>(std::ssize(row) / size, 1);
  const std::byte* values = checked_packed(value, size);
  if (piece > 1) {
    copy_loops(size, std::array{SharedLoop{piece, 0, size}}, values, row.data());
    values = row.data();
  }
  const auto fill_pieces = [&](int64_t start, int64_t pieces, int64_t elements) {
    Nest nest(elements * size);
    nest.add(fastest, pieces, 0, piece * size);
    for (std::size_t i = shape.rank(); i-- > 0;) {
      if (i != fastest) nest.add(i, box.count[i], 0, scaled_in(i, shape.strides()[i], size));
    }
    nest.run(values, 0, destination, multiply(first + start, size));
  };
  if (fits) return fill_pieces(0, 1, width);
  fill_pieces(0, width / piece, piece);
  if (width % piece != 0) fill_pieces(width - (width % piece), 1, width % piece);
}

}  // namespace typeflat

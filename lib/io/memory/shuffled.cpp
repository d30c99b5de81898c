#include <cstring>

#include "memory.hpp"
#include "segments.hpp"

namespace typeflat::detail {
namespace {

/// Each cell is likely to miss the caches, and this many keep the memory system busy.
constexpr int64_t cells_ahead = 128;
/// Indices are read this far ahead of the stores, for whose addresses a load may have to wait.
constexpr int64_t cells_at_once = 8;

/// Copies `count` cells of `Size` bytes, or of `size` if that is 0.
template <Flow Way, std::size_t Size>
void copy_cells(const SpacedCells cells, const std::uint32_t* indices, int64_t count, std::byte* packed,
                std::size_t size) {
  if constexpr (Size != 0) size = Size;
  const auto cell_at = [&](int64_t i) { return cells.first + (indices[i] * cells.stride); };
  const auto move = [&](std::byte* cell) {
    std::memcpy(Way == Write ? packed : cell, Way == Write ? cell : packed, size);
    packed += size;
  };
  int64_t i = 0;
  for (; i + cells_ahead + cells_at_once <= count; i += cells_at_once) {
    std::array<std::byte*, cells_at_once> batch;
    for (int64_t next = i; std::byte * &cell : batch) {
      // Into the second-level cache, which can have many more misses outstanding than the first.
      __builtin_prefetch(cell_at(next + cells_ahead), 0, 2);
      cell = cell_at(next++);
    }
    for (std::byte* cell : batch) move(cell);
  }
  for (; i < count; ++i) move(cell_at(i));
}

template <Flow Way>
auto copier_for(int64_t size) {
  switch (size) {
    case 4: return copy_cells<Way, 4>;
    case 8: return copy_cells<Way, 8>;
    case 12: return copy_cells<Way, 12>;
    case 16: return copy_cells<Way, 16>;
    case 24: return copy_cells<Way, 24>;
    default: return copy_cells<Way, 0>;
  }
}

class Shuffled final : public Memory {
 public:
  Shuffled(std::unique_ptr<Memory> inner, const Sorted& sorted)
      : inner_(std::move(inner)),
        indices_(sorted.cells.data()),
        size_(sorted.cell_size),
        spaced_(inner_->as_cells(size_)) {}

  void copy(Flow flow, std::byte* packed, int64_t begin, int64_t end) override {
    while (begin < end) {
      const auto [cell, inside] = std::div(begin, size_);
      const int64_t whole = inside == 0 ? (end - begin) / size_ : 0;
      const int64_t length = whole > 0 ? whole * size_ : std::min(size_ - inside, end - begin);
      if (whole > 0) {
        copy_whole(flow, packed, indices_ + cell, whole);
      } else {
        const int64_t position = (indices_[cell] * size_) + inside;
        inner_->copy(flow, packed, position, position + length);
      }
      packed += length;
      begin += length;
    }
  }
  [[nodiscard]] int64_t callers_bytes(int64_t moved) const override { return inner_->callers_bytes(moved); }

 private:
  void copy_whole(Flow flow, std::byte* packed, const std::uint32_t* indices, int64_t count) {
    if (spaced_) {
      const auto copier = flow == Write ? copier_for<Write>(size_) : copier_for<Read>(size_);
      return copier(*spaced_, indices, count, packed, as_size(size_));
    }
    std::array<Segment, segments_in_batch> ranges;
    for (int64_t done = 0, taken = 0; done < count; done += taken) {
      taken = std::min(count - done, std::ssize(ranges));
      for (int64_t i = 0; i < taken; ++i) ranges[as_size(i)] = {indices[done + i] * size_, size_};
      inner_->copy_each(flow, packed + (done * size_), {ranges.data(), as_size(taken)});
    }
  }

  std::unique_ptr<Memory> inner_;
  const std::uint32_t* indices_;
  int64_t size_;  ///< Of a cell.
  std::optional<SpacedCells> spaced_;
};

}  // namespace

std::optional<SpacedCells> HostMemory::as_cells(int64_t size) const {
  if (std::byte* const run = in_place()) return SpacedCells{run, size};
  const Placed all = data_.type.data().instances(data_.count);
  const Node& loop = *all.node;
  const bool is_one_field = loop.kind == Kind::Repeat && loop.child->is_run();
  if (!is_one_field || loop.child->size != size) return std::nullopt;
  return SpacedCells{buffer_.memory(), loop.stride};
}

std::unique_ptr<Memory> shuffled(std::unique_ptr<Memory> memory, const Sorted& sorted) {
  return std::make_unique<Shuffled>(std::move(memory), sorted);
}

}  // namespace typeflat::detail

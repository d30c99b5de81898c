#pragma once

#include "buffer.hpp"
#include "flow.hpp"
#include "sorted.hpp"
#include "typeflat/segment.hpp"

namespace typeflat::detail {

/// Equal parts of a Memory that lie `stride` bytes apart.
struct SpacedCells {
  std::byte* first;
  int64_t stride;
};

/// The caller's side of a request, as the bytes that the file holds, in the file's order. However large it
/// is, it needs no buffer of its size.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = default;
  Memory& operator=(const Memory&) = default;
  virtual ~Memory() = default;

  /// Fills `packed` with positions [begin, end) for a write, or delivers them from it for a read. Each
  /// position comes once, in any order.
  virtual void copy(Flow flow, std::byte* packed, int64_t begin, int64_t end) = 0;
  /// The same for several ranges of positions, which follow each other in `packed`.
  virtual void copy_each(Flow flow, std::byte* packed, std::span<const Segment> ranges) {
    for (const auto [begin, length] : ranges)
      copy(flow, std::exchange(packed, packed + length), begin, begin + length);
  }
  /// What the caller is told, once `moved` positions have been moved.
  [[nodiscard]] virtual int64_t callers_bytes(int64_t moved) const { return moved; }

  /// Null unless the copy engine alone does the copying.
  [[nodiscard]] virtual const TypedBuffer* typed() const { return nullptr; }
  /// Where each `size` positions lie, if they can be reached that simply.
  [[nodiscard]] virtual std::optional<SpacedCells> as_cells(int64_t /*size*/) const { return std::nullopt; }
  /// Null unless all positions lie side by side, so that they need no copying.
  [[nodiscard]] std::byte* in_place() const {
    const TypedBuffer* const buffer = typed();
    return buffer != nullptr && buffer->is_contiguous() ? buffer->memory() : nullptr;
  }
};

/// `count` instances of `type` in the host's memory.
struct Instances {
  Layout type;
  const void* buffer = nullptr;
  int64_t count = 0;
};

class HostMemory final : public Memory {
 public:
  explicit HostMemory(Instances data)
      : data_(std::move(data)), buffer_("buffer", data_.type, data_.buffer, data_.count) {}

  void copy(Flow flow, std::byte* packed, int64_t begin, int64_t end) override {
    buffer_.run(copy_direction(flow), packed, begin, end);
  }
  void copy_each(Flow flow, std::byte* packed, std::span<const Segment> ranges) override;
  [[nodiscard]] const TypedBuffer* typed() const override { return &buffer_; }
  [[nodiscard]] std::optional<SpacedCells> as_cells(int64_t size) const override;

 private:
  Instances data_;  ///< Keeps the plans alive, should another thread free the datatype.
  TypedBuffer buffer_;
};

/// `data` in external32. For a write, it throws now if a value does not fit. A read delivers whole elements.
std::unique_ptr<Memory> converting(Flow flow, const Instances& data);

/// `memory` in the order of a request that `sorted`, which must outlive it, was made from.
std::unique_ptr<Memory> reordered(std::unique_ptr<Memory> memory, const Sorted& sorted);
/// The same for a list of cells.
std::unique_ptr<Memory> shuffled(std::unique_ptr<Memory> memory, const Sorted& sorted);

struct MemoryPart {
  std::unique_ptr<Memory> memory;
  int64_t size = 0;
};
/// The first `size` positions of each part in turn.
std::unique_ptr<Memory> joined(std::vector<MemoryPart> parts);

}  // namespace typeflat::detail

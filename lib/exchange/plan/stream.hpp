#pragma once

#include "combining.hpp"
#include "typeflat/exchange.hpp"

namespace typeflat::detail::exchanging {

/// All that a rank sends to one peer, or receives from it, as one sequence of packed bytes.
class Stream {
 public:
  /// One Transfer that is not empty.
  struct Item {
    Layout layout;
    int64_t count;
    int64_t offset;
    Placed bytes;  ///< Of all instances.
    int64_t begin;
    int64_t end;
    std::unique_ptr<Combining> combining;
    TypedBuffer buffer;  ///< Of the present run.

    /// Unpacks or combines the item's own positions [from, to).
    void store(std::byte* packed, int64_t from, int64_t to) const {
      if (combining) return combining->apply(buffer, packed, from, to);
      buffer.run(Unpack, packed, from, to);
    }
  };

  /// Also plans the kernels, so that no run has to.
  void add(const Transfer& transfer, Direction direction);

  [[nodiscard]] int64_t size() const { return items_.empty() ? 0 : items_.back().end; }
  /// Of every Transfer, empty ones included.
  [[nodiscard]] const std::vector<int64_t>& sizes() const { return sizes_; }
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  [[nodiscard]] bool combines() const;
  /// The average length of a run.
  [[nodiscard]] int64_t run_length() const;
  /// The least piece, up to `most`, in which every transpose uses whole cache lines. 0 if there is none.
  [[nodiscard]] int64_t least_piece(int64_t most) const;

  /// Positions [begin, end) in the buffer, as plain bytes, so that they match any other end.
  [[nodiscard]] Layout bytes_at(int64_t begin, int64_t end) const;

  /// Starts a run on `buffer`. Throws if that is null and the Layouts do not hold addresses.
  void bind(const char* name, const void* buffer);
  [[nodiscard]] std::byte* buffer() const { return buffer_; }
  /// Copies positions [begin, end), of which the first is at `packed`. Ranges must come in order.
  void copy(Direction direction, std::byte* packed, int64_t begin, int64_t end) const;
  /// Where positions [begin, end) lie side by side in the buffer and need no combining; otherwise null.
  [[nodiscard]] std::byte* in_place(int64_t begin, int64_t end) const;

 private:
  [[nodiscard]] const Item* item_at(int64_t position) const {
    return &*std::ranges::upper_bound(items_, position, {}, &Item::end);
  }

  std::vector<Item> items_;
  std::vector<int64_t> sizes_;
  std::byte* buffer_ = nullptr;
};

}  // namespace typeflat::detail::exchanging

#pragma once

#include "caches.hpp"
#include "plan.hpp"
#include "typeflat/pack.hpp"

namespace typeflat::detail {

/// Throws unless `address`, reached from a null buffer, is one that the process has.
void require_address(const char* name, int64_t address);

/// A caller's buffer of `count` instances, checked and ready to be copied from or to.
class TypedBuffer {
 public:
  TypedBuffer() = default;
  TypedBuffer(const char* name, const Layout& layout, const void* buffer, int64_t count, Swap swap = Swap::No)
      : count_(count), size_(layout.data().checked_size(count)) {
    if (size_ == 0) return;
    const LayoutData& data = layout.data();
    if (buffer == nullptr) require_address(name, data.bytes.offset);
    memory_ = address_at(buffer, data.bytes.offset);
    plan_ = swap == Swap::No ? &plan_for<Swap::No>(data, count) : &plan_for<Swap::Yes>(data, count);
  }

  [[nodiscard]] int64_t size() const { return size_; }
  /// The first byte, in typemap order.
  [[nodiscard]] std::byte* memory() const { return memory_; }
  [[nodiscard]] bool is_contiguous() const { return size_ == 0 || plan_->is_contiguous; }
  [[nodiscard]] bool outgrows_caches() const {
    return size_ >= plan_->raced_size &&
           static_cast<double>(size_) * plan_->footprint >= static_cast<double>(caches().last_level);
  }
  /// Whether the units of the root are columns that share cache lines.
  [[nodiscard]] bool is_transposed() const { return size_ != 0 && plan_->columns != nullptr; }
  /// How much to copy at a time: `usual`, or enough columns of a transpose to use whole cache lines, up to
  /// `most`.
  [[nodiscard]] int64_t piece(int64_t usual, int64_t most) const {
    if (!is_transposed()) return usual;
    return std::clamp(std::min(columns().unit_size, most) * divide_up(192, std::abs(columns().stride) + 1),
                      usual, std::max(usual, most));
  }
  [[nodiscard]] const ColumnsStep& columns() const { return *plan_->columns; }
  /// Null unless the root is a loop.
  [[nodiscard]] const LoopStep* loop() const { return plan_->loop; }

  /// After this, no copy allocates.
  void prepare() const {
    if (size_ != 0 && size_ >= plan_->raced_size) plan_->prepare_races();
  }

  void run(Direction direction, std::byte* packed) const {
    if (size_ == 0) return;
    if (size_ < plan_->raced_size) return plan_->run(direction, memory_, packed, count_);
    plan_->run_raced(direction, memory_, packed, 0, size_, count_, size_);
  }
  /// Positions [begin, end), of which the first is at `packed`.
  void run(Direction direction, std::byte* packed, int64_t begin, int64_t end) const {
    if (begin == end) return;
    if (end - begin == size_) return run(direction, packed);
    if (size_ < plan_->raced_size) return plan_->run(direction, memory_, packed, begin, end);
    plan_->run_raced(direction, memory_, packed, begin, end, count_, size_);
  }

 private:
  const Plan* plan_ = nullptr;
  std::byte* memory_ = nullptr;
  int64_t count_ = 0;
  int64_t size_ = 0;
};

/// The start of `packed`, after checking that it holds `size` bytes.
inline std::byte* checked_packed(std::span<const std::byte> packed, int64_t size) {
  if (std::cmp_less(packed.size(), size)) {
    fail(ErrorClass::Truncate, "packed buffer is too short: it has ", packed.size(),
         " bytes and the data takes ", size);
  }
  if (packed.data() == nullptr && size > 0) fail(ErrorClass::Buffer, "packed buffer is null");
  return const_cast<std::byte*>(packed.data());  // Kernels take both directions through one signature.
}

}  // namespace typeflat::detail

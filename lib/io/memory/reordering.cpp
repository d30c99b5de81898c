#include <cstring>

#include "memory.hpp"
#include "segments.hpp"

// Memories that take their positions from others.
namespace typeflat::detail {
namespace {

class Permuted final : public Memory {
 public:
  Permuted(std::unique_ptr<Memory> inner, const Sorted& sorted) : inner_(std::move(inner)), sorted_(sorted) {}

  void copy(Flow flow, std::byte* packed, int64_t begin, int64_t end) override {
    for_each_batch(sorted_.permutation.data().bytes, begin, end, [&](std::span<const Segment> ranges) {
      inner_->copy_each(flow, packed, ranges);
      for (const Segment& range : ranges) packed += range.length;
    });
  }
  [[nodiscard]] int64_t callers_bytes(int64_t moved) const override { return inner_->callers_bytes(moved); }

 private:
  std::unique_ptr<Memory> inner_;
  const Sorted& sorted_;
};

/// For a read: each byte is read once, and delivered to every place that asked for it.
class Repeated final : public Memory {
 public:
  Repeated(std::unique_ptr<Memory> inner, const Sorted& sorted) : inner_(std::move(inner)), sorted_(sorted) {}

  void copy(Flow flow, std::byte* packed, int64_t begin, int64_t end) override {
    const auto* run = std::ranges::upper_bound(sorted_.runs, begin, {}, &Sorted::Run::reach);
    for (; run != sorted_.runs.end() && run->place < end; ++run) {
      const int64_t from = std::max(begin, run->place);
      const int64_t length = std::min(end, run->place + run->length) - from;
      if (length <= 0) continue;
      const int64_t position = run->position + (from - run->place);
      inner_->copy(flow, packed + (from - begin), position, position + length);
      delivered_ += length;
    }
  }
  [[nodiscard]] int64_t callers_bytes(int64_t /*moved*/) const override {
    return inner_->callers_bytes(delivered_);
  }

 private:
  std::unique_ptr<Memory> inner_;
  const Sorted& sorted_;
  int64_t delivered_ = 0;
};

class Joined final : public Memory {
 public:
  explicit Joined(std::vector<MemoryPart> parts) : parts_(std::move(parts)), moved_(parts_.size()) {
    for (const MemoryPart& part : parts_) starts_.push_back(starts_.back() + part.size);
  }

  void copy(Flow flow, std::byte* packed, int64_t begin, int64_t end) override {
    for (auto i = as_size(std::ranges::upper_bound(starts_, begin) - starts_.begin() - 1); begin < end; ++i) {
      const int64_t length = std::min(end, starts_[i + 1]) - begin;
      parts_[i].memory->copy(flow, packed, begin - starts_[i], begin - starts_[i] + length);
      moved_[i] += length;
      packed += length;
      begin += length;
    }
  }
  [[nodiscard]] int64_t callers_bytes(int64_t /*moved*/) const override {
    int64_t bytes = 0;
    for (std::size_t i = 0; i < parts_.size(); ++i) bytes += parts_[i].memory->callers_bytes(moved_[i]);
    return bytes;
  }

 private:
  std::vector<MemoryPart> parts_;
  std::vector<int64_t> moved_;
  std::vector<int64_t> starts_{0};
};

}  // namespace

// One field of an array of structs, taken by a list of indices, is worth a loop of its own.
void HostMemory::copy_each(Flow flow, std::byte* packed, std::span<const Segment> ranges) {
  const Placed all = data_.type.data().instances(data_.count);
  const Node& loop = *all.node;
  if (loop.kind != Kind::Repeat || !loop.child->is_run()) return Memory::copy_each(flow, packed, ranges);
  for (const auto [begin, length] : ranges) {
    const auto [index, inside] = std::div(begin, loop.child->size);
    std::byte* const field = buffer_.memory() + (index * loop.stride) + inside;
    if (inside + length > loop.child->size) {
      copy(flow, packed, begin, begin + length);
    } else {
      std::memcpy(flow == Write ? packed : field, flow == Write ? field : packed, as_size(length));
    }
    packed += length;
  }
}

std::unique_ptr<Memory> reordered(std::unique_ptr<Memory> memory, const Sorted& sorted) {
  if (sorted.overlap) return std::make_unique<Repeated>(std::move(memory), sorted);
  if (!sorted.cells.empty()) return shuffled(std::move(memory), sorted);
  if (const std::byte* const run = memory->in_place())
    return std::make_unique<HostMemory>(Instances{sorted.permutation, run, 1});
  return std::make_unique<Permuted>(std::move(memory), sorted);
}

std::unique_ptr<Memory> joined(std::vector<MemoryPart> parts) {
  if (parts.size() == 1) return std::move(parts[0].memory);
  return std::make_unique<Joined>(std::move(parts));
}

}  // namespace typeflat::detail

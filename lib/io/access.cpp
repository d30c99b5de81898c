#include "access.hpp"

#include <cstring>
#include <ranges>

#include "normalise.hpp"
#include "seek.hpp"
#include "sorted.hpp"
#include "walk.hpp"

namespace typeflat::detail {
namespace {

/// File bytes and the memory that goes with them, at its address.
struct Pair {
  Placed file;
  Placed memory;
  const LayoutData* request = nullptr;
};

int64_t address_of(const void* buffer) { return reinterpret_cast<std::intptr_t>(buffer); }

class Builder {
 public:
  explicit Builder(Direction direction) : direction_(direction) {}

  Access build(std::vector<Pair> pairs) {
    std::ranges::stable_sort(pairs, {}, [](const Pair& pair) { return pair.file.lower(); });
    const auto interleave = [](const Pair& a, const Pair& b) { return a.file.upper() > b.file.lower(); };
    // An overlapping read needs the count of the whole call, so it too is merged with the rest.
    const auto overlaps = [&](const Pair& pair) {
      return !pair.file.node->monotonic && sorted_form(pair).overlap.has_value();
    };
    if (pairs.size() > 1 && (std::ranges::adjacent_find(pairs, interleave) != pairs.end() ||
                             std::ranges::any_of(pairs, overlaps))) {
      pairs = {join(pairs)};
    }
    for (Pair& pair : pairs) {
      if (!pair.file.node->monotonic) pair = put_in_order(pair);
    }
    const Pair all = join(pairs);
    access_.file = all.file;
    access_.memory = buffer_of(all.memory);
    if (!unpacks_.empty()) {
      access_.finish = [first = std::move(access_.finish), unpacks = std::move(unpacks_)](int64_t moved) {
        if (first) moved = first(moved);
        for (const auto& [memory, packed] : unpacks) memory.run(Unpack, packed);
        return moved;
      };
    }
    return std::move(access_);
  }

 private:
  static Pair join(const std::vector<Pair>& pairs) {
    if (pairs.size() == 1) return pairs.front();
    const auto all = [&](Placed Pair::* side) {
      const auto entries = std::views::transform(pairs, side);
      return make_sequence({entries.begin(), entries.end()}, Typing::Bytes);
    };
    return {all(&Pair::file), all(&Pair::memory)};
  }

  TypedBuffer buffer_of(const Placed& memory) {
    return {"buffer", access_.layouts.emplace_back(make_layout({0, memory.node})),
            address_at(nullptr, memory.offset), 1};
  }

  const Sorted& sorted_form(const Pair& pair) {
    const auto sort = [&] { return sort_request(*pair.file.node); };
    return pair.request != nullptr ? pair.request->derived.get<Sorted>(Slot::Sorted, sort)
                                   : *(sorted_ = sort());
  }

  /// The memory as one run. A read starts from the old values, which a short one must leave.
  std::byte* as_run(const Placed& memory) {
    if (memory.node->is_run()) return address_at(nullptr, memory.offset);
    std::byte* const packed = access_.buffers.emplace_back(memory.size()).data();
    const TypedBuffer buffer = buffer_of(memory);
    buffer.run(Pack, packed);
    if (direction_ == Unpack) unpacks_.emplace_back(buffer, packed);
    return packed;
  }

  Pair put_in_order(const Pair& pair) {
    const Sorted& sorted = sorted_form(pair);
    if (sorted.overlap && direction_ == Pack) {
      fail(ErrorClass::Type, "the write overlaps itself: it selects byte ",
           pair.file.offset + *sorted.overlap, " of the file twice");
    }
    const Placed file{pair.file.lower(), sorted.file};
    std::byte* const packed = as_run(pair.memory);
    if (!sorted.overlap) return {file, sorted.permutation.shifted(address_of(packed))};

    // Each byte is read once, then copied to every place that asked for it.
    std::byte* const once = access_.buffers.emplace_back(file.size()).data();
    access_.finish = [=, request = pair.file](int64_t read) {
      int64_t moved = 0;
      std::byte* next = packed;
      for_each_run(*request.node, [&](int64_t offset, int64_t length, Element) {
        const int64_t position = position_at(file, request.offset + offset);
        const int64_t held = std::clamp<int64_t>(read - position, 0, length);
        std::memcpy(std::exchange(next, next + length), once + position, as_size(held));
        moved += held;
      });
      return moved;
    };
    return {file, {address_of(once), make_run(file.size(), Basic::Byte)}};
  }

  Direction direction_;
  Access access_;
  std::unique_ptr<Sorted> sorted_;
  std::vector<std::pair<TypedBuffer, std::byte*>> unpacks_;
};

}  // namespace

Access make_access(Direction direction, std::span<const Mapping> mappings) {
  if (mappings.size() == 1 && (!mappings[0].file.node || mappings[0].file.node->monotonic)) {
    const Mapping& only = mappings[0];
    return {only.file, {"buffer", only.type, only.buffer, only.count}, {}, {only.type}, {}};
  }
  std::vector<Pair> pairs;
  for (const auto& [type, buffer, count, file, request] : mappings) {
    if (!file.node) continue;
    const Placed memory = type.data().instances(count);
    if (buffer == nullptr) require_address("buffer", memory.offset);
    pairs.push_back(
        {file, slice(memory, 0, file.size(), Typing::Bytes).shifted(address_of(buffer)), request});
  }
  return Builder(direction).build(std::move(pairs));
}

}  // namespace typeflat::detail

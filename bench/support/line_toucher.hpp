#pragma once

#include "shapes.hpp"

namespace typeflat::bench {

/// The memory system's limit: one access to each cache line of the shape and of the packed buffer.
class LineToucher {
 public:
  LineToucher(const Specimen& shape, std::span<std::byte> memory, std::span<std::byte> packed)
      : memory_(memory), packed_(packed) {
    const auto skew = static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(memory.data()) % 64);
    const auto add = [&](int64_t line) {
      const auto first = static_cast<std::uint32_t>(std::max<int64_t>((line * 64) - skew, 0));
      if (lines_.empty() || lines_.back() != first) lines_.push_back(first);
    };
    std::vector<char> is_touched((memory.size() / 64) + 2);
    for (const auto [offset, length] : flatten(shape.type).segments(shape.count)) {
      for (int64_t line = (offset + skew) / 64; line * 64 < offset + skew + length; ++line) {
        is_touched[at(line)] = 1;
        if (shape.scattered) add(line);
      }
    }
    for (int64_t line = 0; !shape.scattered && line < std::ssize(is_touched); ++line) {
      if (is_touched[at(line)] != 0) add(line);
    }
  }

  void pack() const {
    touch([](const std::byte& in_memory, std::byte& in_packed) { in_packed = in_memory; });
  }
  void unpack() const {
    touch([](std::byte& in_memory, const std::byte& in_packed) { in_memory = in_packed; });
  }

 private:
  void touch(auto move) const {
    std::byte* const memory = memory_.data();
    std::byte* const packed = packed_.data();
    const std::size_t step = (packed_.size() << 16) / lines_.size();
    std::size_t position = 0;
    // Offsets are read in batches, so that the loop is held up by nothing but the lines.
    std::array<std::uint32_t, 4> batch{};
    const std::uint32_t* next = lines_.data();
    for (std::size_t left = lines_.size() / batch.size(); left > 0; --left, next += batch.size()) {
      std::copy_n(next, batch.size(), batch.begin());
      for (const std::uint32_t line : batch)
        move(memory[line], packed[std::exchange(position, position + step) >> 16]);
    }
  }

  std::span<std::byte> memory_;
  std::span<std::byte> packed_;
  std::vector<std::uint32_t> lines_;
};

}  // namespace typeflat::bench

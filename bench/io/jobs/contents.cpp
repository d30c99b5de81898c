#include "contents.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "descriptor.hpp"

namespace typeflat::bench::jobs {
namespace {

using Word = std::uint64_t;

/// The top bit of a byte is set where the job wrote it, and nowhere else.
constexpr Word marks = 0x8080'8080'8080'8080;
constexpr int64_t block_size = 4 * mib;

Word old_word(int file, int64_t index) {
  const Word mixed = (static_cast<Word>(index) + (static_cast<Word>(file + 1) << 48)) * 0x9e37'79b9'7f4a'7c15;
  return (mixed ^ (mixed >> 29)) & ~marks;
}

void fill_run(int file, int64_t offset, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const Word word = old_word(file, offset / 8) | marks;
    const std::size_t length = std::min(bytes.size(), at(8 - (offset % 8)));
    std::memcpy(bytes.data(), reinterpret_cast<const std::byte*>(&word) + (offset % 8), length);
    bytes = bytes.subspan(length);
    offset += static_cast<int64_t>(length);
  }
}

/// Calls `visit(offset, words, bytes)` for each block of `region`, with two views of one buffer.
template <class Visit>
void for_each_block(Segment region, const Visit& visit) {
  std::vector<Word> buffer(at((std::min(region.length, block_size) / 8) + 1));
  for (int64_t done = 0; done < region.length; done += block_size) {
    const std::size_t size = at(std::min(block_size, region.length - done));
    const auto words = std::span(buffer).first((size + 7) / 8);
    visit(region.offset + done, words, std::as_writable_bytes(words).first(size));
  }
}

}  // namespace

Bytes memory_of(const Part& part, const std::vector<Placement>& placements) {
  Bytes memory(at(part.memory_size * part.files));
  for (int file = 0; file < part.files; ++file) {
    for (const Placement& placement : placements) {
      Bytes packed(at(placement.memory.size()));
      std::span rest(packed);
      for (const auto [offset, length] : placement.runs) {
        fill_run(file, offset, rest.first(at(length)));
        rest = rest.subspan(at(length));
      }
      unpack(placement.memory, packed, memory.data() + (file * part.memory_size) + placement.memory_offset,
             1);
    }
  }
  return memory;
}

void make_existing(const std::string& path, int file, int64_t size) {
  const Descriptor out(path, O_WRONLY | O_CREAT);
  for_each_block({0, size}, [&](int64_t offset, std::span<Word> words, std::span<std::byte> bytes) {
    for (int64_t index = offset / 8; Word & word : words) word = old_word(file, index++);
    out.write(offset, bytes);
  });
  out.sync();
}

Census take_census(const std::string& path, int file, const List& regions, bool existed) {
  const Descriptor in(path, O_RDONLY);
  Census census;
  for (const Segment& region : regions) {
    for_each_block(region, [&](int64_t offset, std::span<Word> words, std::span<std::byte> bytes) {
      std::ranges::fill(words, 0);
      // The last word may reach past the file.
      if (existed) words.back() = old_word(file, (offset / 8) + std::ssize(words) - 1);
      in.read(offset, bytes);
      for (int64_t index = offset / 8; const Word word : words) {
        const Word marked = word & marks;
        const Word kept = existed ? ~Word{0} : (marked >> 7) * 0xff;
        census.data += std::popcount(marked);
        census.wrong += static_cast<int64_t>(word != ((old_word(file, index++) & kept) | marked));
      }
    });
  }
  return census;
}

}  // namespace typeflat::bench::jobs

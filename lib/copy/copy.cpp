#include "typeflat/copy.hpp"

#include <cstring>

#include "buffer.hpp"
#include "direct.hpp"
#include "kernels/kernels.hpp"
#include "parallel.hpp"

namespace typeflat {
namespace {

using namespace detail;

constexpr int64_t scratch_size = 16384;
struct alignas(64) Scratch : std::array<std::byte, scratch_size> {};

void copy_through(std::byte* scratch, int64_t piece, const TypedBuffer& from, const TypedBuffer& to,
                  int64_t begin, int64_t end) {
  for (int64_t next = 0; begin < end; begin = next) {
    next = std::min(begin + piece, end);
    from.run(Pack, scratch, begin, next);
    to.run(Unpack, scratch, begin, next);
  }
}

void require_valid(const char* name, std::span<const Segment> list, const ListPosition& position) {
  const int64_t length = position.index < list.size() ? list[position.index].length : 0;
  if (length < 0) fail(ErrorClass::Count, name, "_list[", position.index, "].length is negative: ", length);
  if (position.index > list.size() || position.done < 0 || position.done > length) {
    fail(ErrorClass::Arg, name, "_position is outside its list: segment ", position.index, ", byte ",
         position.done);
  }
}

}  // namespace

int64_t copy(const Layout& source_layout, const void* source, int64_t source_count,
             const Layout& destination_layout, void* destination, int64_t destination_count,
             Threads threads) {
  const TypedBuffer from("source", source_layout, source, source_count);
  const TypedBuffer to("destination", destination_layout, destination, destination_count);
  if (to.size() < from.size()) {
    fail(ErrorClass::Truncate, "destination is too short: it has ", to.size(), " bytes and the source has ",
         from.size());
  }
  // Small copies are not worth the search for shared loops, and large ones gain more from the plans'
  // prefetching.
  const bool mid_sized = from.size() >= 2048 && !from.outgrows_caches() && !to.outgrows_caches();
  if (threads.count == 1 && mid_sized && copy_directly(from, to)) return from.size();
  const bool is_staged = !from.is_contiguous() && !to.is_contiguous();
  const int64_t piece = is_staged && from.size() > scratch_size
                            ? std::min(to.piece(from.piece(96 << 10, 2 << 20), 2 << 20), from.size())
                            : 0;
  Array<std::byte> pieces(piece * share_count(threads, from.size()));
  in_parallel(threads, from.size(), [&](int64_t begin, int64_t end, int share) {
    if (from.is_contiguous()) return to.run(Unpack, from.memory() + begin, begin, end);
    if (to.is_contiguous()) return from.run(Pack, to.memory() + begin, begin, end);
    if (piece != 0) return copy_through(pieces.data() + (share * piece), piece, from, to, begin, end);
    Scratch scratch;
    copy_through(scratch.data(), scratch_size, from, to, begin, end);
  });
  return from.size();
}

int64_t copy(std::span<const Segment> source_list, const void* source, ListPosition& source_position,
             std::span<const Segment> destination_list, void* destination, ListPosition& destination_position,
             int64_t limit) {
  static const ListCopy kernel = (target(), list_copy_kernel());
  const auto require_valid_positions = [&] {
    require_valid("source", source_list, source_position);
    require_valid("destination", destination_list, destination_position);
  };
  require_count("limit", limit);
  require_valid_positions();
  if (source_position.index == source_list.size() || destination_position.index == destination_list.size())
    return 0;
  if (source == nullptr) require_address("source", source_list[source_position.index].offset);
  if (destination == nullptr)
    require_address("destination", destination_list[destination_position.index].offset);
  const int64_t copied = kernel(source_list, source, source_position, destination_list, destination,
                                destination_position, limit);
  require_valid_positions();
  return copied;
}

void fill(const Layout& layout, void* destination, int64_t count, std::byte value, Threads threads) {
  fill(layout, destination, count, std::span(&value, 1), threads);
}

void fill(const Layout& layout, void* destination, int64_t count, std::span<const std::byte> pattern,
          Threads threads) {
  const TypedBuffer to("destination", layout, destination, count);
  const int64_t period = std::ssize(pattern);
  if (period == 0 || to.size() % period != 0) {
    fail(ErrorClass::Arg, "a pattern of ", period, " bytes does not divide the ", to.size(),
         " bytes to fill");
  }
  std::byte* values = checked_packed(pattern, period);
  int64_t size = period;
  Scratch scratch;
  if (period <= scratch_size / 2) {
    size = std::min(scratch_size / period * period, std::max(to.size(), period));
    int64_t made = period == 1 ? size : period;
    if (period == 1) std::fill_n(scratch.data(), size, *values);
    values = static_cast<std::byte*>(std::memcpy(scratch.data(), values, as_size(period)));
    for (; made < size; made *= 2) std::memcpy(values + made, values, as_size(std::min(made, size - made)));
  }
  in_parallel(threads, to.size(), [&](int64_t begin, int64_t end, int) {
    if (begin == end) return;
    if (period == 1 && to.is_contiguous()) {
      std::fill(to.memory() + begin, to.memory() + end, *values);
      return;
    }
    for (int64_t next = 0, phase = begin % size; begin < end; begin = next, phase = 0) {
      next = std::min(begin + size - phase, end);
      to.run(Unpack, values + phase, begin, next);
    }
  });
}

}  // namespace typeflat

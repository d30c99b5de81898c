#pragma once

#include <string_view>

#include "step.hpp"
#include "typeflat/combine.hpp"
#include "typeflat/copy.hpp"

// What the planner chooses from. Each function returns code for the instruction set in use.
namespace typeflat::detail {

struct Target {
  std::string_view name;
  int shuffle_width;  ///< The bytes that one shuffle can reach; 0 if there is none.
  bool masks;         ///< Whether loads and stores can be masked byte by byte.
};
/// Also applies `TYPEFLAT_SIMD`, so it comes before any other choice.
const Target& target();

/// Units are single bytes, side by side.
Kernels contiguous_kernels(bool swap);
/// Runs of `length`, `stride` apart.
Kernels strided_kernels(int64_t length, bool swap);
/// Packs such runs, of at least a cache line, that lie beyond the caches.
Kernel far_runs_kernel();
/// Runs of `length` at `offsets`.
Kernels listed_kernels(int64_t length, bool swap);
/// Runs of `lengths` at `offsets`, mostly no longer than `typical`.
Kernels ragged_kernels(int64_t typical, bool swap);
/// The entries of `list` as they are, for runs too long or far apart for a table.
Kernels wide_kernels(bool swap);
/// Groups of periods through `shuffle`. The unpack kernel is null without masks.
Kernels shuffle_kernels(int vectors);
/// Adjacent 64-byte windows, selected by `masks`. Null where bytes cannot be compressed.
Kernels window_kernels();
/// A loop whose iterations share cache lines: `body`'s runs of `length` are rows, at most `block` units are
/// columns.
Kernels column_kernels(int64_t length, int64_t stride, bool swap);

/// Each unit through `inner`.
Kernels nested_kernels(bool listed);
/// A loop with a `tail`: the whole runs through the first of `fields`, and the tail through the second.
Kernels cut_loop_kernels();
/// Each unit through its one of `entries`.
Kernels sequence_kernels();
/// `block` units at a time through each of `fields`.
Kernels fieldwise_kernels();
/// Like the nested and sequence kernels, but `block` units of every entry at a time.
Kernels interleaved_kernels();

/// A few units at a time through `wrapped`, after prefetching the runs that come later.
Kernels prefetching_kernels();

using ListCopy = int64_t (*)(std::span<const Segment>, const void*, ListPosition&, std::span<const Segment>,
                             void*, ListPosition&, int64_t limit);
/// Stops early at a negative length.
ListCopy list_copy_kernel();

/// Combines packed values into the elements of `segments`.
using Combiner = void (*)(std::byte* memory, std::span<const Segment> segments, const std::byte* packed);
/// Null if `op` is not defined on `element`.
Combiner combine_kernel(Element element, Op op);

}  // namespace typeflat::detail

#pragma once

#include <string_view>

#include "manners.hpp"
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

/// For a RunStep.
Kernels contiguous_kernels(bool swap);
Kernels strided_kernels(int64_t length, bool swap);
Kernels paced_kernels(int64_t length);
/// For a StridedStep of long runs that does not swap, in a manner that prefetches.
Kernels far_run_kernels(Manner manner);
Kernels listed_kernels(int64_t length, bool swap);
/// For runs that are mostly no longer than `typical`.
Kernels ragged_kernels(int64_t typical, bool swap);
/// Moves ragged runs of like length together, where a branch on each length would be mispredicted. Null where
/// masks make that branch needless.
Kernels sorting_kernels();
/// For a ListStep of runs that are too long or far apart for a table.
Kernels wide_kernels(bool swap);
/// The unpack kernel is null without masks.
Kernels shuffle_kernels(int vectors);
/// Passes a ShuffleStep on to its plain one.
Kernels unshuffled_kernels();
/// Null where bytes cannot be compressed.
Kernels window_kernels();
Kernels column_kernels();
/// Sets the width and height of the panels, once the rest is set.
void size_panels(ColumnsStep& step);
/// Null unless items of `length` can be moved in tiles.
std::array<Transposer, 2> transposers(int64_t length);

Kernels nested_loop_kernels();
Kernels nested_list_kernels();
Kernels cut_loop_kernels();
Kernels sequence_kernels();
/// For a SequenceStep with a `block`.
Kernels interleaved_kernels();
template <class Units>
Kernels fieldwise_kernels();

/// For a PrefetchStep around `wrapped`.
Kernels prefetching_kernels(const LoopStep& wrapped, Manner manner);
Kernels prefetching_kernels(const TableStep& wrapped, Manner manner);
Kernels prefetching_kernels(const WindowStep& wrapped, Manner manner);

using ListCopy = int64_t (*)(std::span<const Segment>, const void*, ListPosition&, std::span<const Segment>,
                             void*, ListPosition&, int64_t limit);
/// Stops early at a negative length.
ListCopy list_copy_kernel();

/// Combines packed values into the elements of `segments`.
using Combiner = void (*)(std::byte* memory, std::span<const Segment> segments, const std::byte* packed);
/// Null if `op` is not defined on `element`.
Combiner combine_kernel(Element element, Op op);

}  // namespace typeflat::detail

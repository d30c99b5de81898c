#include "loops.hpp"

#include "kernels/kernels.hpp"

namespace typeflat::detail {
namespace {

void run_loops(std::span<const SharedLoop> loops, const Step& step, std::byte* from, std::byte* to) {
  const SharedLoop outer = loops.back();
  if (loops.size() == 1) return step.run_rows(Pack, from, to, outer.count, outer.from_stride);
  for (int64_t i = 0; i < outer.count; ++i) {
    run_loops(loops.first(loops.size() - 1), step, from + (i * outer.from_stride),
              to + (i * outer.to_stride));
  }
}

}  // namespace

void copy_loops(int64_t length, std::span<const SharedLoop> loops, const std::byte* from, std::byte* to) {
  // Choosing a kernel would take as long as a small copy.
  static const auto for_short_runs = [] {
    target();
    std::array<Kernels, 129> all{};
    for (std::size_t i = 1; i < all.size(); ++i) all[i] = strided_kernels(static_cast<int64_t>(i), false);
    return all;
  }();
  StridedStep step;
  step.kernels =
      length < std::ssize(for_short_runs) ? for_short_runs[as_size(length)] : strided_kernels(length, false);
  int64_t runs = 1;
  for (const SharedLoop& loop : loops) runs *= loop.count;
  if (!loops.empty() && lie_beyond_caches(length, runs)) step.kernels = far_run_kernels(Manner::PrefetchNear);
  static constexpr SharedLoop once{1, 0, 0};
  const SharedLoop& inner = loops.empty() ? once : loops[0];
  const auto outer = loops.size() > 1 ? loops.subspan(1) : std::span(&once, 1);
  step.length = length;
  step.units = inner.count;
  step.stride = inner.from_stride;
  step.unit_size = inner.to_stride;
  step.size = outer[0].to_stride;
  run_loops(outer, step, const_cast<std::byte*>(from), to);
}

}  // namespace typeflat::detail

#include "kernels/kernels.hpp"

// Kernels that only call others, and so are the same for every instruction set.
namespace typeflat::detail {
namespace {

template <Direction Dir>
void nested_loop(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                 int64_t rows, int64_t row_stride) {
  const auto& loop = as<NestedLoopStep>(step);
  memory += first * loop.stride;
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    loop.inner->run_rows(Dir, memory, packed, count, loop.stride);
  }
}

template <Direction Dir>
void nested_list(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                 int64_t rows, int64_t row_stride) {
  const auto& nested = as<NestedListStep>(step);
  const int64_t* const offsets = nested.list->offsets.data();
  for (; rows > 0; --rows, memory += row_stride) {
    for (int64_t i = first; i < first + count; ++i, packed += step.unit_size) {
      nested.inner->run_rows(Dir, memory + offsets[i], packed, 1, 0);
    }
  }
}

template <Direction Dir>
void sequence(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
              int64_t rows, int64_t row_stride) {
  const auto entries = std::span(as<SequenceStep>(step).entries).subspan(as_size(first), as_size(count));
  for (; rows > 0; --rows, memory += row_stride) {
    for (const Part& entry : entries) {
      entry.step->run_rows(Dir, memory + entry.offset, packed, 1, 0);
      packed += entry.step->size;
    }
  }
}

template <Direction Dir, class Units>
void fieldwise(const Step& base, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
               int64_t rows, int64_t row_stride) {
  const auto& step = as<Fieldwise<Units>>(base);
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    for (int64_t done = 0; done < count; done += step.block) {
      const int64_t units = std::min(step.block, count - done);
      for (const Part& field : step.fields) {
        field.step->run(Dir, memory + field.offset, packed + (done * step.unit_size) + field.position,
                        first + done, units);
      }
    }
  }
}

template <Direction Dir>
void interleaved(const Step& base, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                 int64_t rows, int64_t row_stride) {
  const auto& step = as<SequenceStep>(base);
  const Part& front = step.entries[as_size(first)];
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    for (int64_t done = 0; done < front.step->units; done += step.block) {
      const int64_t units = std::min(step.block, front.step->units - done);
      for (int64_t i = first; i < first + count; ++i) {
        const auto [entry, offset, position] = step.entries[as_size(i)];
        entry->run(Dir, memory + offset, packed + (position - front.position) + (done * entry->unit_size),
                   done, units);
      }
    }
  }
}

template <Direction Dir>
void cut_loop(const Step& base, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
              int64_t rows, int64_t row_stride) {
  const auto& step = as<CutLoopStep>(base);
  const Step& loop = *step.runs;
  const auto [tail, offset, position] = step.last;
  if (!step.reaches_tail(first, count)) return loop.run(Dir, memory, packed, first, count);
  const int64_t together = row_stride >= offset + step.tail ? std::min<int64_t>(rows, 8) : 1;
  for (int64_t row = 0; row < rows;
       row += together, memory += together * row_stride, packed += together * step.size) {
    loop.kernels[Dir](loop, memory, packed, first, count - 1, std::min(together, rows - row), row_stride);
    tail->run_rows(Dir, memory + offset, packed + position - (first * step.unit_size),
                   std::min(together, rows - row), row_stride);
  }
}

template <Direction Dir>
void unshuffled(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                int64_t rows, int64_t row_stride) {
  const Step& plain = *as<ShuffleStep>(step).plain;
  plain.kernels[Dir](plain, memory, packed, first, count, rows, row_stride);
}

}  // namespace

Kernels unshuffled_kernels() { return {unshuffled<Pack>, unshuffled<Unpack>}; }
Kernels nested_loop_kernels() { return {nested_loop<Pack>, nested_loop<Unpack>}; }
Kernels nested_list_kernels() { return {nested_list<Pack>, nested_list<Unpack>}; }
Kernels cut_loop_kernels() { return {cut_loop<Pack>, cut_loop<Unpack>}; }
Kernels sequence_kernels() { return {sequence<Pack>, sequence<Unpack>}; }
Kernels interleaved_kernels() { return {interleaved<Pack>, interleaved<Unpack>}; }

template <class Units>
Kernels fieldwise_kernels() {
  return {fieldwise<Pack, Units>, fieldwise<Unpack, Units>};
}
template Kernels fieldwise_kernels<LoopStep>();
template Kernels fieldwise_kernels<TableStep>();

}  // namespace typeflat::detail

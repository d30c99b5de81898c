#include "kernels/kernels.hpp"

// Kernels that only call others, and so are the same for every instruction set.
namespace typeflat::detail {
namespace {

template <Direction Dir>
void nested_loop(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                 int64_t rows, int64_t row_stride) {
  memory += first * step.stride;
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    step.inner->run_rows(Dir, memory, packed, count, step.stride);
  }
}

template <Direction Dir>
void nested_list(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                 int64_t rows, int64_t row_stride) {
  const int64_t* const offsets = step.list->offsets.data();
  for (; rows > 0; --rows, memory += row_stride) {
    for (int64_t i = first; i < first + count; ++i, packed += step.unit_size) {
      step.inner->run_rows(Dir, memory + offsets[i], packed, 1, 0);
    }
  }
}

template <Direction Dir>
void sequence(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
              int64_t rows, int64_t row_stride) {
  const auto entries = std::span(step.entries).subspan(as_size(first), as_size(count));
  for (; rows > 0; --rows, memory += row_stride) {
    for (const Part& entry : entries) {
      entry.step->run_rows(Dir, memory + entry.offset, packed, 1, 0);
      packed += entry.step->size;
    }
  }
}

template <Direction Dir>
void fieldwise(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
               int64_t rows, int64_t row_stride) {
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
void interleaved(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
                 int64_t rows, int64_t row_stride) {
  const auto entry_at = [&](int64_t i) {
    return step.inner != nullptr ? Part{step.inner, i * step.stride, i * step.unit_size}
                                 : step.entries[as_size(i)];
  };
  const Part front = entry_at(first);
  for (; rows > 0; --rows, memory += row_stride, packed += step.size) {
    for (int64_t done = 0; done < front.step->units; done += step.block) {
      const int64_t units = std::min(step.block, front.step->units - done);
      for (int64_t i = first; i < first + count; ++i) {
        const auto [entry, offset, position] = entry_at(i);
        entry->run(Dir, memory + offset, packed + (position - front.position) + (done * entry->unit_size),
                   done, units);
      }
    }
  }
}

template <Direction Dir>
void cut_loop(const Step& step, std::byte* memory, std::byte* packed, int64_t first, int64_t count,
              int64_t rows, int64_t row_stride) {
  const Step& loop = *step.fields[0].step;
  const auto [tail, offset, position] = step.fields[1];
  if (!step.reaches_tail(first, count)) return loop.run(Dir, memory, packed, first, count);
  const int64_t together = row_stride >= offset + step.tail ? std::min<int64_t>(rows, 8) : 1;
  for (int64_t row = 0; row < rows;
       row += together, memory += together * row_stride, packed += together * step.size) {
    loop.kernels[Dir](loop, memory, packed, first, count - 1, std::min(together, rows - row), row_stride);
    tail->run_rows(Dir, memory + offset, packed + position - (first * step.unit_size),
                   std::min(together, rows - row), row_stride);
  }
}

}  // namespace

Kernels nested_kernels(bool listed) {
  return listed ? Kernels{nested_list<Pack>, nested_list<Unpack>}
                : Kernels{nested_loop<Pack>, nested_loop<Unpack>};
}
Kernels cut_loop_kernels() { return {cut_loop<Pack>, cut_loop<Unpack>}; }
Kernels sequence_kernels() { return {sequence<Pack>, sequence<Unpack>}; }
Kernels fieldwise_kernels() { return {fieldwise<Pack>, fieldwise<Unpack>}; }
Kernels interleaved_kernels() { return {interleaved<Pack>, interleaved<Unpack>}; }

}  // namespace typeflat::detail

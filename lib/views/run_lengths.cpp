#include "run_lengths.hpp"

#include <bit>

#include "walk.hpp"

namespace typeflat::detail {
namespace {

using Figures = ViewReport::Figures;

void note_extremes(Figures& figures, int64_t shortest, int64_t longest) {
  if (longest == 0) return;
  figures.shortest_run = figures.longest_run == 0 ? shortest : std::min(figures.shortest_run, shortest);
  figures.longest_run = std::max(figures.longest_run, longest);
}

void note_run(Figures& figures, int64_t length) {
  if (length == 0) return;
  ++figures.runs_by_length[static_cast<std::size_t>(std::bit_width(as_size(length))) - 1];
  note_extremes(figures, length, length);
}

void note_all(Figures& figures, const Figures& more) {
  std::ranges::transform(figures.runs_by_length, more.runs_by_length, figures.runs_by_length.begin(), add);
  note_extremes(figures, more.shortest_run, more.longest_run);
}

/// The first and last runs are kept apart, since a neighbour may lengthen them. One run alone is the last.
struct Runs {
  int64_t first = 0;
  int64_t last = 0;
  Figures inner{};

  void append(int64_t length, bool touches) {
    if (!touches) first == 0 ? void(first = std::exchange(last, 0)) : note_run(inner, std::exchange(last, 0));
    last += length;
  }
  void append(const Runs& other, bool touches) {
    if (other.first != 0) append(other.first, std::exchange(touches, false));
    append(other.last, touches);
    note_all(inner, other.inner);
  }
};

}  // namespace

void count_runs(const Node& pattern, Figures& figures) {
  const Runs all = fold<Runs>(pattern, [](const Node& node, const auto& runs_of) {
    Runs runs;
    if (node.is_run()) {
      runs.append(node.size, true);
    } else if (node.kind == Kind::Repeat) {
      const bool touches = node.child->last_end == node.stride;
      Runs power = runs_of(*node.child);
      for (int64_t left = node.count; left > 0; left /= 2) {
        if (left % 2 == 1) runs.append(power, touches);
        if (left > 1) power.append(Runs(power), touches);
      }
    } else {
      for (int64_t i = 0, end = 0; i < node.count; ++i) {
        const Node* const child = node.is_list_of_runs() ? nullptr : node.child_of(i).get();
        const bool touches = node.offset_of(i) == end;
        child != nullptr ? runs.append(runs_of(*child), touches) : runs.append(node.size_of(i), touches);
        end = node.offset_of(i) + (child != nullptr ? child->last_end : node.size_of(i));
      }
    }
    return runs;
  });
  note_all(figures, all.inner);
  note_run(figures, all.first);
  note_run(figures, all.last);
}

}  // namespace typeflat::detail

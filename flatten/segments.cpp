#include "segments.hpp"

#include "layout_data.hpp"
#include "normalise.hpp"
#include "walk.hpp"

namespace typeflat {
namespace detail {
namespace {

/// Calls `put(index, offset, length)` for at most `capacity` merged segments; later calls may redo an index.
template <class Put>
std::size_t emit(const Node& node, int64_t origin, int64_t& position, std::size_t capacity, Put put) {
  if (position == node.size || capacity == 0) return 0;
  const auto room = static_cast<int64_t>(capacity);
  int64_t filled = 0;
  int64_t bytes = 0;
  Segment last{0, 0};
  auto visit = [&](const auto runs) {
    const int64_t merged = filled > 0 && runs[0].offset == last.offset + last.length ? 1 : 0;
    const int64_t base = filled - merged;
    const int64_t taken = std::min(runs.count, room - base);
    if (taken == 0) return false;
    if (merged == 1) {
      last.length += runs[0].length;
      put(base, last.offset, last.length);
    }
    for (int64_t i = merged; i < taken; ++i) put(base + i, runs[i].offset, runs[i].length);
    if (taken > merged) last = runs[taken - 1];
    filled = base + taken;
    bytes += runs.size_of_first(taken);
    return taken == runs.count;
  };
  walk(node, origin, position, visit);
  position += bytes;
  return as_size(filled);
}

template <class Put>
std::size_t emit(const LayoutData& data, int64_t count, int64_t& position, std::size_t capacity, Put put) {
  const Placed all = data.instances(count);
  if (position < 0 || position > all.size()) {
    fail(ErrorClass::Arg, "position ", position, " is outside the ", all.size(), " bytes of data");
  }
  return all.node ? emit(*all.node, all.offset, position, capacity, put) : 0;
}

auto into(std::span<Segment> out) {
  return [data = out.data()](int64_t i, int64_t offset, int64_t length) { data[i] = {offset, length}; };
}

}  // namespace

std::size_t next_segments(const Node& node, int64_t origin, int64_t& position, std::span<Segment> out) {
  return emit(node, origin, position, out.size(), into(out));
}

}  // namespace detail

using namespace detail;

void SegmentRange::Iterator::refill() {
  next_ = 0;
  filled_ = static_cast<unsigned>(next_segments(*node_, origin_, position_, batch_));
}

SegmentRange::Iterator SegmentRange::begin() const {
  Iterator first;
  first.node_ = node_.get();
  first.origin_ = origin_;
  if (node_) first.refill();
  return first;
}

std::size_t SegmentRange::size() const { return node_ ? as_size(node_->segments) : 0; }

SegmentRange Layout::segments(int64_t count) const {
  Placed all = data_->instances(count);
  return {std::move(all.node), all.offset};
}

std::vector<Segment> Layout::segment_list(int64_t count) const {
  const int64_t total = checked_list_size(segment_count(count));
  std::vector<Segment> list;
  try {
    list.reserve(as_size(total));
  } catch (const std::exception&) {
    fail(ErrorClass::NoMem, "out of memory: cannot list ", total, " segments at once");
  }
  advise_huge_pages(list.data(), list.capacity() * sizeof(Segment));
  const Placed all = data_->instances(count);
  for_each_batch(all, 0, all.size(), [&](std::span<const Segment> batch) {
    list.insert(list.end(), batch.begin(), batch.end());
  });
  return list;
}

std::size_t Layout::next_segments(int64_t& position, std::span<Segment> out, int64_t count) const {
  return emit(*data_, count, position, out.size(), into(out));
}

std::size_t Layout::next_segments(int64_t& position, std::span<int64_t> offsets, std::span<int64_t> lengths,
                                  int64_t count) const {
  if (offsets.size() != lengths.size()) {
    fail(ErrorClass::Arg, "offsets has ", offsets.size(), " entries but lengths has ", lengths.size());
  }
  return emit(*data_, count, position, offsets.size(), [=](int64_t i, int64_t offset, int64_t length) {
    offsets[as_size(i)] = offset;
    lengths[as_size(i)] = length;
  });
}

std::size_t Layout::next_segments(int64_t& position, const void* buffer, std::span<iovec> out,
                                  int64_t count) const {
  return emit(*data_, count, position, out.size(), [=](int64_t i, int64_t offset, int64_t length) {
    out[as_size(i)] = {address_at(buffer, offset), as_size(length)};
  });
}

}  // namespace typeflat

#include <mutex>

#include "element_traits.hpp"
#include "layout_data.hpp"
#include "normalise.hpp"
#include "overlap.hpp"
#include "seek.hpp"
#include "walk.hpp"

namespace typeflat {
namespace detail {

Placed checked(Placed pattern) {
  if (!pattern.node) return {};
  add(pattern.offset, pattern.node->lower);
  add(pattern.offset, pattern.node->upper);
  return pattern;
}

Placed LayoutData::instances(int64_t count) const {
  return checked({bytes.offset, make_repeat(require_count("count", count), extent, bytes.node)});
}

Layout make_layout(Placed typed, Markers markers, std::string name, Padding padding) {
  auto data = std::make_shared<LayoutData>();
  data->typed = checked(std::move(typed));
  const Placed& pattern = data->typed;
  data->bytes = {pattern.offset, bytes_of(pattern.node)};
  data->size = pattern.size();
  data->lower = markers.lower.value_or(pattern.node ? pattern.lower() : markers.upper.value_or(0));
  data->extent = subtract(markers.upper.value_or(pattern.node ? pattern.upper() : data->lower), data->lower);
  if (!markers.upper && pattern.node && padding == Padding::ToAlignment) {
    const int64_t alignment = pattern.node->alignment;
    data->extent = add(data->extent, (alignment - (data->extent % alignment)) % alignment);
    add(data->lower, data->extent);
  }
  data->markers = markers;
  data->name = std::move(name);
  return Layout(std::move(data));
}

}  // namespace detail

using namespace detail;

Layout::Layout() {
  static const Layout empty = make_layout({});
  data_ = empty.data_;
}

Layout::Layout(Element element) {
  const auto make = [&] {
    return make_layout({0, make_run(element.size, validated(element))}, {}, std::string(element.name()))
        .data_;
  };
  // The usual elements are made once, so that their plans are too. Never destroyed, for handlers at exit.
  struct Usual {
    std::once_flag once;
    const std::shared_ptr<const LayoutData>* data = nullptr;
  };
  static std::array<Usual, static_cast<std::size_t>(Basic::F90Integer)> usual;
  if (element.type >= Basic::F90Integer || element != Element(element.type)) {
    data_ = make();
    return;
  }
  Usual& entry = usual[static_cast<std::size_t>(element.type)];
  std::call_once(entry.once, [&] { entry.data = new auto(make()); });
  data_ = *entry.data;
}

int64_t Layout::size() const { return data_->size; }
int64_t Layout::lower_bound() const { return data_->lower; }
int64_t Layout::upper_bound() const { return data_->lower + data_->extent; }
int64_t Layout::extent() const { return data_->extent; }
int64_t Layout::true_lower_bound() const { return data_->bytes.lower(); }
int64_t Layout::true_upper_bound() const { return data_->bytes.upper(); }
int64_t Layout::true_extent() const { return true_upper_bound() - true_lower_bound(); }
int64_t Layout::alignment() const { return size() == 0 ? 1 : data_->typed.node->alignment; }
int64_t Layout::element_count() const { return size() == 0 ? 0 : data_->typed.node->elements; }
const std::string& Layout::name() const { return data_->name; }
Layout Layout::named(std::string name) const {
  return make_layout(data_->typed, data_->markers, std::move(name));
}

std::vector<ElementCount> Layout::element_types() const {
  using Counts = std::vector<ElementCount>;
  if (size() == 0) return {};
  return fold<Counts>(*data_->typed.node, [](const Node& node, const auto& counts_of) {
    if (!node.is_mixed()) return Counts{{node.element, node.elements}};
    Counts totals;
    for_each_child(node, [&](const Node& child, int64_t times) {
      for (const auto& [element, count] : counts_of(child)) {
        auto total = std::ranges::find(totals, element, &ElementCount::element);
        if (total == totals.end()) total = totals.insert(total, {element, 0});
        total->count += count * times;
      }
    });
    return totals;
  });
}

int64_t Layout::segment_count(int64_t count) const {
  if (data_->checked_size(count) == 0) return 0;
  const Node& node = *data_->bytes.node;
  return (count * node.segments) - (node.last_end == extent() ? count - 1 : 0);
}

bool Layout::is_contiguous(int64_t count) const { return segment_count(count) <= 1; }

bool Layout::is_monotonic(int64_t count) const {
  if (data_->checked_size(count) == 0) return true;
  const Node& node = *data_->bytes.node;
  return node.monotonic && (count == 1 || extent() >= node.last_end);
}

bool Layout::is_overlapping(int64_t count) const {
  return !is_monotonic(count) && overlaps(*data_->instances(count).node);
}

int64_t Layout::offset_at(int64_t position) const {
  if (position < 0 || position >= size()) {
    fail(ErrorClass::Arg, "position ", position, " is outside the Layout's ", size(), " bytes");
  }
  return detail::offset_at(data_->bytes, position);
}

int64_t Layout::position_at(int64_t offset) const {
  if (!is_monotonic()) fail(ErrorClass::Type, "cannot seek by offset in a Layout that is not monotonic");
  return detail::position_at(data_->bytes, offset);
}

Layout Layout::slice(int64_t begin, int64_t end) const {
  if (begin < 0 || begin > end || end > size()) {
    fail(ErrorClass::Arg, "slice [", begin, ", ", end, ") is outside the Layout's ", size(), " bytes");
  }
  return make_layout(detail::slice(data_->typed, begin, end, Typing::Typed), {lower_bound(), upper_bound()});
}

Layout Layout::clip(int64_t lower, int64_t upper) const {
  if (lower > upper) fail(ErrorClass::Arg, "clip range [", lower, ", ", upper, ") ends before it starts");
  return slice(position_at(lower), position_at(upper));
}

}  // namespace typeflat

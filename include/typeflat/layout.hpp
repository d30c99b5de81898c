#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "typeflat/element.hpp"
#include "typeflat/segment.hpp"

namespace typeflat {
namespace detail {
struct LayoutData;
}

/// A compiled datatype: which bytes it selects, in what order, holding which elements.
///
/// Immutable, safe to share between threads, and as cheap to copy as a `shared_ptr`. An *offset* is a
/// byte's distance from the buffer's address; a *position* is its index in the packed data. Where a method
/// takes `count`, it describes that many instances, `extent()` apart. Queries take constant time unless
/// they say otherwise.
class Layout {
 public:
  /// The most entries in one list: of a builder, a point selection or `segment_list`.
  static constexpr std::int64_t max_list_size = INT32_MAX;
  /// The most segments that `is_overlapping` will enumerate.
  static constexpr std::int64_t max_enumerated_segments = std::int64_t{1} << 25;

  /// The empty Layout.
  Layout();
  /// One element at offset 0.
  explicit Layout(Element element);
  explicit Layout(std::shared_ptr<const detail::LayoutData> data) : data_(std::move(data)) {}
  // There is no move, so that no Layout is ever left invalid.
  Layout(const Layout&) = default;
  Layout& operator=(const Layout&) = default;
  ~Layout() = default;

  /// One `T`, for instance `Layout::of<double>()`.
  template <class T>
    requires(basic_of<T>() != Basic::Opaque)
  static Layout of() {
    return Layout(basic_of<T>());
  }

  /// Bytes of data.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::int64_t lower_bound() const;
  [[nodiscard]] std::int64_t upper_bound() const;
  [[nodiscard]] std::int64_t extent() const;
  /// The bounds of the data itself; 0 when there is none.
  [[nodiscard]] std::int64_t true_lower_bound() const;
  [[nodiscard]] std::int64_t true_upper_bound() const;
  [[nodiscard]] std::int64_t true_extent() const;
  /// The largest alignment of any element.
  [[nodiscard]] std::int64_t alignment() const;
  [[nodiscard]] std::int64_t element_count() const;
  /// Each element type with its total, in order of first appearance. Linear in the compiled form.
  [[nodiscard]] std::vector<ElementCount> element_types() const;

  [[nodiscard]] const std::string& name() const;
  /// The same Layout under another name.
  [[nodiscard]] Layout named(std::string name) const;
  /// What the Layout was optimised to, as a few lines of text. Long lists are abridged.
  [[nodiscard]] std::string describe() const;

  /// Whether there is at most one segment.
  [[nodiscard]] bool is_contiguous(std::int64_t count = 1) const;
  /// Whether every segment starts at or after the end of the one before.
  [[nodiscard]] bool is_monotonic(std::int64_t count = 1) const;
  /// Whether any byte is selected twice. Immediate for monotonic Layouts and plain loop nests. Otherwise it
  /// sorts the segments, and throws if there are more than `max_enumerated_segments`.
  [[nodiscard]] bool is_overlapping(std::int64_t count = 1) const;

  [[nodiscard]] std::int64_t segment_count(std::int64_t count = 1) const;
  /// The segments, lazily, in typemap order and fully merged.
  [[nodiscard]] SegmentRange segments(std::int64_t count = 1) const;
  /// All the segments at once.
  [[nodiscard]] std::vector<Segment> segment_list(std::int64_t count = 1) const;

  /// Fills `out` with the segments from `position` on, and advances `position` past them. Returns how many
  /// it wrote, which is 0 at the end. The seek is logarithmic.
  std::size_t next_segments(std::int64_t& position, std::span<Segment> out, std::int64_t count = 1) const;
  /// The same into two arrays of equal size.
  std::size_t next_segments(std::int64_t& position, std::span<std::int64_t> offsets,
                            std::span<std::int64_t> lengths, std::int64_t count = 1) const;
  /// The same as addresses in `buffer`, for `readv` and `writev`.
  std::size_t next_segments(std::int64_t& position, const void* buffer, std::span<iovec> out,
                            std::int64_t count = 1) const;

  /// The offset of the byte at `position`. Logarithmic.
  [[nodiscard]] std::int64_t offset_at(std::int64_t position) const;
  /// How many bytes of a monotonic Layout lie below `offset`. Logarithmic.
  [[nodiscard]] std::int64_t position_at(std::int64_t offset) const;
  /// The part at positions [begin, end), with the same offsets and bounds. Loops stay loops; list entries
  /// in the part are copied. What is left of a cut element becomes bytes.
  [[nodiscard]] Layout slice(std::int64_t begin, std::int64_t end) const;
  /// The part of a monotonic Layout at offsets [lower, upper).
  [[nodiscard]] Layout clip(std::int64_t lower, std::int64_t upper) const;

  /// For typeflat's own use.
  [[nodiscard]] const detail::LayoutData& data() const { return *data_; }

 private:
  std::shared_ptr<const detail::LayoutData> data_;
};

}  // namespace typeflat

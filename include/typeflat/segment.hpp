#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <ranges>

namespace typeflat {
namespace detail {
struct Node;
}

/// `length` bytes at `offset` from the start of a buffer or view.
struct Segment {
  std::int64_t offset;
  std::int64_t length;
  friend bool operator==(const Segment&, const Segment&) = default;
};

/// The merged segments of a Layout in typemap order, produced as they are read.
/// It keeps what it needs alive, and must outlive its iterators.
class SegmentRange : public std::ranges::view_interface<SegmentRange> {
 public:
  class Iterator {
   public:
    using value_type = Segment;
    using difference_type = std::ptrdiff_t;
    using iterator_concept = std::forward_iterator_tag;

    Iterator() = default;
    Segment operator*() const { return batch_[next_]; }
    Iterator& operator++() {
      if (++next_ == filled_) refill();
      return *this;
    }
    Iterator operator++(int) {
      Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const {
      return position_ == other.position_ && filled_ - next_ == other.filled_ - other.next_;
    }
    bool operator==(std::default_sentinel_t) const { return filled_ == 0; }

   private:
    friend SegmentRange;
    void refill();

    const detail::Node* node_ = nullptr;
    std::int64_t origin_ = 0;
    std::int64_t position_ = 0;
    unsigned next_ = 0;
    unsigned filled_ = 0;
    std::array<Segment, 128> batch_;
  };

  SegmentRange() = default;
  SegmentRange(std::shared_ptr<const detail::Node> node, std::int64_t origin)
      : node_(std::move(node)), origin_(origin) {}

  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }
  [[nodiscard]] std::size_t size() const;

 private:
  std::shared_ptr<const detail::Node> node_;
  std::int64_t origin_ = 0;
};

}  // namespace typeflat

#include <cstring>
#include <map>
#include <unordered_map>

#include "external_values.hpp"
#include "memory.hpp"
#include "typeflat/external32.hpp"

namespace typeflat::detail {
namespace {

int64_t external_size(Element element) { return traits_of(element).external_size; }

class Converting final : public Memory {
 public:
  explicit Converting(const Instances& data)
      : data_(data),
        native_size_(TypedBuffer("buffer", data.type, data.buffer, data.count).size()),
        instance_size_(external32_size(data.type, 1)) {}

  /// Converts everything once, to nowhere.
  void require_fit() {
    const auto may_not_fit = [](const auto& entry) { return needs_conversion(entry.element); };
    if (std::ranges::none_of(data_.type.element_types(), may_not_fit)) return;
    const int64_t size = multiply(instance_size_, data_.count);
    Array<std::byte> scratch(std::min<int64_t>(size, 256 << 10));
    for (int64_t begin = 0; begin < size; begin += scratch.size())
      copy(Write, scratch.data(), begin, std::min(begin + scratch.size(), size));
  }

  void copy(Flow flow, std::byte* packed, int64_t begin, int64_t end) override {
    is_write_ = flow == Write;
    while (begin < end) {
      const Boundary first = boundary_at(begin);
      const Boundary last = boundary_at(end);
      const bool has_whole = first.external == begin && last.external > begin;
      const int64_t stop =
          has_whole ? last.external : std::min(end, first.external + external_size(first.element));
      if (has_whole) {
        convert(flow, {packed, as_size(stop - begin)}, first.native, last.native);
      } else {
        copy_part(flow, first, packed, begin - first.external, stop - begin);
      }
      packed += stop - std::exchange(begin, stop);
    }
  }

  [[nodiscard]] int64_t callers_bytes(int64_t /*moved*/) const override {
    return is_write_ ? native_size_ : delivered_;
  }

 private:
  /// Where an element starts, among the packed bytes of either form.
  struct Boundary {
    int64_t native = 0;
    int64_t external = 0;
    Element element;
  };
  /// An element that a window cuts.
  struct Part {
    std::array<std::byte, 256> bytes{};
    int64_t filled = 0;
  };

  int64_t external_size_of(const Node& node) {
    if (!node.is_mixed()) return node.elements * external_size(node.element);
    if (node.child) return node.count * external_size_of(*node.child);
    return external_ends(node).back();
  }

  const std::vector<int64_t>& external_ends(const Node& sequence) {
    if (const auto known = ends_.find(&sequence); known != ends_.end()) return known->second;
    std::vector<int64_t> ends;
    ends.reserve(sequence.children.size());
    for (int64_t end = 0; const NodePtr& child : sequence.children)
      ends.push_back(end += external_size_of(*child));
    return ends_[&sequence] = std::move(ends);
  }

  /// Of the element that holds external `position`.
  Boundary boundary_at(int64_t position) {
    Boundary found;
    const auto skip = [&](int64_t native, int64_t external) {
      found.native += native;
      found.external += external;
      position -= external;
    };
    const auto skip_whole = [&](int64_t native, int64_t external) {
      skip(position / external * native, position / external * external);
    };
    skip_whole(data_.type.size(), instance_size_);
    const Node* node = data_.type.data().typed.node.get();
    while (node->is_mixed()) {
      int64_t index = 0;
      if (node->child) {
        skip_whole(node->child->size, external_size_of(*node->child));
      } else {
        const std::vector<int64_t>& ends = external_ends(*node);
        index = std::ranges::upper_bound(ends, position) - ends.begin();
        skip(node->position_of(index), index == 0 ? 0 : ends[as_size(index - 1)]);
      }
      node = node->child_of(index).get();
    }
    found.element = node->element;
    skip_whole(node->element.size, external_size(node->element));
    return found;
  }

  /// The whole elements at native positions [begin, end).
  void convert(Flow flow, std::span<std::byte> external, int64_t begin, int64_t end) {
    const int64_t size = data_.type.size();
    delivered_ += end - begin;
    while (begin < end) {
      const int64_t inside = begin % size;
      const int64_t whole = inside == 0 ? (end - begin) / size : 0;
      const Layout type =
          whole > 0 ? data_.type : data_.type.slice(inside, std::min(size, inside + (end - begin)));
      const int64_t count = std::max<int64_t>(whole, 1);
      std::byte* const memory = address_at(data_.buffer, begin / size * data_.type.extent());
      external = external.subspan(as_size(flow == Write ? pack_external32(type, memory, count, external)
                                                        : unpack_external32(type, external, memory, count)));
      begin += count * type.size();
    }
  }

  void copy_part(Flow flow, const Boundary& start, std::byte* packed, int64_t skipped, int64_t size) {
    Part& part = parts_[start.external];
    const std::span whole(part.bytes.data(), as_size(external_size(start.element)));
    if (flow == Write) {
      convert(Write, whole, start.native, start.native + start.element.size);
      std::memcpy(packed, whole.data() + skipped, as_size(size));
    } else {
      std::memcpy(whole.data() + skipped, packed, as_size(size));
      part.filled += size;
      if (part.filled < std::ssize(whole)) return;
      convert(Read, whole, start.native, start.native + start.element.size);
    }
    parts_.erase(start.external);
  }

  Instances data_;
  int64_t native_size_;
  int64_t instance_size_;  ///< In external32.
  int64_t delivered_ = 0;
  bool is_write_ = false;
  std::unordered_map<const Node*, std::vector<int64_t>> ends_;
  std::map<int64_t, Part> parts_;
};

}  // namespace

std::unique_ptr<Memory> converting(Flow flow, const Instances& data) {
  auto memory = std::make_unique<Converting>(data);
  if (flow == Write) memory->require_fit();
  return memory;
}

}  // namespace typeflat::detail

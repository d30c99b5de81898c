#include <sstream>

#include "layout_data.hpp"

namespace typeflat {
namespace {

using namespace detail;

class Description {
 public:
  explicit Description(std::ostream& out) : out_(out) {}

  void add(const Node& node, int indent) {
    switch (node.kind) {
      case Kind::Run: out_ << node.size << " B\n"; return;
      case Kind::Repeat: out_ << node.count << " x stride " << node.stride << " of "; break;
      case Kind::Indexed:
        out_ << node.count << " x listed at";
        list(node, [&](int64_t i) { out_ << ' ' << node.offsets[i]; }, " ...");
        out_ << " of ";
        break;
      case Kind::Runs:
        out_ << node.count << " runs";
        list(
            node, [&](int64_t i) { out_ << " (" << node.offsets[i] << ',' << node.size_of(i) << ')'; },
            " ...");
        out_ << '\n';
        return;
      case Kind::Sequence: add_parts(node, indent + 2); return;
    }
    add(*node.child, indent);
  }

 private:
  static constexpr int64_t listed = 6;

  template <class Show>
  void list(const Node& node, Show show, const std::string& more) {
    for (int64_t i = 0; i < std::min(node.count, listed); ++i) show(i);
    if (node.count > listed) out_ << more;
  }

  void add_parts(const Node& node, int indent) {
    out_ << node.count << " parts\n";
    if (--sequences_left_ < 0) return;
    const std::string margin(as_size(indent), ' ');
    const auto show = [&](int64_t i) {
      out_ << margin << "at " << node.offsets[i] << ": ";
      add(*node.child_of(i), indent);
    };
    list(node, show, margin + "...\n");
  }

  std::ostream& out_;
  int sequences_left_ = 16;
};

}  // namespace

std::string Layout::describe() const {
  std::ostringstream out;
  if (!name().empty()) out << name() << ": ";
  out << "size " << size() << ", bounds [" << lower_bound() << ", " << upper_bound() << "), segments "
      << segment_count();
  for (const auto& [element, count] : element_types()) out << ", " << count << ' ' << element.name();
  out << '\n';
  if (size() > 0) {
    out << "  at " << data_->bytes.offset << ": ";
    Description(out).add(*data_->bytes.node, 2);
  }
  return out.str();
}

}  // namespace typeflat

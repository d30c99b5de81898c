#include "file_view.hpp"

#include "normalise.hpp"
#include "seek.hpp"
#include "walk.hpp"

namespace typeflat::detail {
namespace {

/// Whether some run starts below the one before it. The standard speaks of elements, but MPICH reads through
/// a run that starts inside the one before.
bool decreases(const Node& root) {
  constexpr int64_t broken = INT64_MIN;
  const auto last_start_of = [](const Node& node, const auto& last_of) -> int64_t {
    if (node.is_run()) return 0;
    int64_t last = 0;
    // The first two entries of a loop speak for all.
    const int64_t checked = node.kind == Kind::Repeat ? 2 : node.count;
    for (int64_t i = 0; i < checked; ++i) {
      const int64_t inner = node.child_of(i) ? last_of(*node.child_of(i)) : 0;
      if (inner == broken || node.offset_of(i) < last) return broken;
      last = node.offset_of(i) + inner;
    }
    return last + ((node.count - checked) * node.stride);
  };
  return fold<int64_t>(root, last_start_of) == broken;
}

void require_legal(const Layout& filetype, int64_t etype_size, bool writable) {
  if (filetype.size() % etype_size != 0) {
    fail(ErrorClass::Arg, "the filetype's ", filetype.size(), " bytes are not a whole number of etypes of ",
         etype_size);
  }
  if (filetype.true_lower_bound() < 0)
    fail(ErrorClass::Type, "the filetype has a negative displacement: ", filetype.true_lower_bound());
  if (filetype.extent() <= 0)
    fail(ErrorClass::Type, "the filetype has data and an extent of ", filetype.extent());
  if (filetype.is_monotonic()) return;
  if (decreases(*filetype.data().typed.node)) fail(ErrorClass::Type, "the filetype's displacements decrease");
  if (writable) fail(ErrorClass::Type, "the filetype overlaps itself, and the file is open for writing");
}

}  // namespace

void require_legal_etype(const Layout& etype, bool writable) {
  if (etype.true_lower_bound() < 0 ||
      (!etype.is_monotonic() && (writable || decreases(*etype.data().typed.node))))
    fail(ErrorClass::Type, "the etype's displacements are negative, decrease or overlap");
}

FileView::FileView() : tile_(Basic::Byte) {}

FileView::FileView(int64_t displacement, const Layout& etype, const Layout& filetype, bool writable)
    : etype_size_(etype.size()), origin_(displacement) {
  if (displacement < 0) fail(ErrorClass::Arg, "the view's displacement is negative: ", displacement);
  if (etype_size_ == 0) fail(ErrorClass::Type, "the etype is empty");
  if (filetype.size() == 0) return;
  require_legal(filetype, etype_size_, writable);
  origin_ = add(displacement, filetype.data().typed.offset);
  NodePtr node = filetype.data().typed.node;
  int64_t extent = filetype.extent();
  if (node->kind == Kind::Repeat && extent % node->count == 0 && extent / node->count == node->stride &&
      node->child->size % etype_size_ == 0) {
    extent = node->stride;
    node = node->child;
  }
  tile_ = make_layout({0, node}, {0, extent});
}

void FileView::require_data() const {
  if (tile_.size() == 0) fail(ErrorClass::Type, "the view is empty: its filetype has no data");
}

int64_t FileView::offset_at(int64_t position) const {
  if (tile_.size() == 0 && position == 0) return origin_;
  require_data();
  return add(add(origin_, multiply(position / tile_.size(), tile_.extent())),
             tile_.offset_at(position % tile_.size()));
}

Placed FileView::request(int64_t position, int64_t size) const {
  if (size == 0) return {};
  require_data();
  const LayoutData& tile = tile_.data();
  const int64_t begin = position % tile.size;
  const int64_t end = add(begin, size);
  const int64_t start = add(origin_, multiply(position / tile.size, tile.extent));
  return slice(checked({start, make_repeat(divide_up(end, tile.size), tile.extent, tile.bytes.node)}), begin,
               end, Typing::Bytes);
}

NodePtr FileView::all_tiles() const {
  const LayoutData& tile = tile_.data();
  if (tile.size == 0 || !tile.bytes.node->monotonic || tile.bytes.node->last_end > tile.extent)
    return nullptr;
  return make_repeat((INT64_MAX - origin_) / tile.extent, tile.extent, tile.bytes.node);
}

int64_t FileView::end_position(int64_t file_size) const {
  if (tile_.size() == 0 || file_size <= origin_) return 0;
  const int64_t room = file_size - origin_;
  const int64_t whole = room < tile_.true_extent() ? 0 : ((room - tile_.true_extent()) / tile_.extent()) + 1;
  return add(multiply(whole, tile_.size()), size_before(tile_.data().bytes, room - (whole * tile_.extent())));
}

}  // namespace typeflat::detail

#pragma once

#include "layout_data.hpp"
#include "seek.hpp"

namespace typeflat::detail {

/// The hosts' rule. A FileView itself needs only the etype's size.
void require_legal_etype(const Layout& etype, bool writable);

/// A legal view: a filetype tiled without end from a displacement. Positions count the bytes that it selects.
class FileView {
 public:
  /// Every byte of the file.
  FileView();
  /// Throws if the standard rules the view out. Only a file that is not `writable` may select a byte twice.
  FileView(int64_t displacement, const Layout& etype, const Layout& filetype, bool writable);

  [[nodiscard]] int64_t etype_size() const { return etype_size_; }
  /// The shortest tile that selects the same elements, with its first byte at offset 0.
  [[nodiscard]] const Layout& tile() const { return tile_; }
  [[nodiscard]] bool is_contiguous() const {
    return tile_.size() > 0 && tile_.data().bytes.node->is_run() && tile_.size() == tile_.extent();
  }
  /// The file offset of the first tile.
  [[nodiscard]] int64_t origin() const { return origin_; }

  /// The file offset of the byte at `position`.
  [[nodiscard]] int64_t offset_at(int64_t position) const;
  /// The `size` bytes from `position` on, at their file offsets, as a byte form.
  [[nodiscard]] Placed request(int64_t position, int64_t size) const;
  /// As many tiles as offsets allow, from `origin()`, as a byte form. Null unless that is monotonic.
  [[nodiscard]] NodePtr all_tiles() const;
  /// The first position that a file of `file_size` bytes does not hold.
  [[nodiscard]] int64_t end_position(int64_t file_size) const;

 private:
  void require_data() const;

  int64_t etype_size_ = 1;
  int64_t origin_ = 0;
  Layout tile_;
};

}  // namespace typeflat::detail

#pragma once

#include "host.hpp"

namespace typeflat::detail {

/// Keeps a Layout with a datatype until that is freed. Hosts reuse a freed handle's value at once, so a table
/// of handles would not do.
class LayoutAttribute {
 public:
  /// `on_free` is called before each Layout is deleted.
  explicit LayoutAttribute(void (*on_free)() = nullptr);

  [[nodiscard]] const Layout* find(MPI_Datatype type) const {
    void* layout = nullptr;
    int found = 0;
    check(MPI_Type_get_attr(type, key_, static_cast<void*>(&layout), &found), "MPI_Type_get_attr");
    return found != 0 ? static_cast<const Layout*>(layout) : nullptr;
  }
  /// Returns the one that is kept, which may be another thread's.
  const Layout& keep(MPI_Datatype type, const Layout& layout) const;

 private:
  int key_ = MPI_KEYVAL_INVALID;
};

}  // namespace typeflat::detail

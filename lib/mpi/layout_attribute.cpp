#include "layout_attribute.hpp"

#include <memory>
#include <mutex>

namespace typeflat::detail {

LayoutAttribute::LayoutAttribute(void (*on_free)()) {
  const auto free_layout = [](MPI_Datatype, int, void* layout, void* hook) {
    if (hook != nullptr) reinterpret_cast<void (*)()>(hook)();
    delete static_cast<const Layout*>(layout);
    return MPI_SUCCESS;
  };
  check(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, free_layout, &key_, reinterpret_cast<void*>(on_free)),
        "MPI_Type_create_keyval");
}

const Layout& LayoutAttribute::keep(MPI_Datatype type, const Layout& layout) const {
  // Setting the attribute twice would delete a value that another thread may be reading.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (const Layout* const earlier = find(type)) return *earlier;
  auto kept = std::make_unique<Layout>(layout);
  check(MPI_Type_set_attr(type, key_, kept.get()), "MPI_Type_set_attr");
  return *kept.release();
}

}  // namespace typeflat::detail

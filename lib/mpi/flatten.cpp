#include <array>
#include <memory>
#include <mutex>

#include "decode.hpp"

// The cache is an attribute of the type, since hosts reuse a freed handle's value at once.
namespace typeflat {
namespace {

using namespace detail;

int free_layout(MPI_Datatype /*type*/, int /*key*/, void* layout, void* /*state*/) {
  delete static_cast<const Layout*>(layout);
  return MPI_SUCCESS;
}

int cache_key() {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    check(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, free_layout, &made, nullptr),
          "MPI_Type_create_keyval");
    return made;
  }();
  return key;
}

const Layout* cached(MPI_Datatype type) {
  void* layout = nullptr;
  int found = 0;
  check(MPI_Type_get_attr(type, cache_key(), static_cast<void*>(&layout), &found), "MPI_Type_get_attr");
  return found != 0 ? static_cast<const Layout*>(layout) : nullptr;
}

[[gnu::noinline]] const Layout& decode_and_cache(MPI_Datatype type) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  check(MPI_Type_get_name(type, name.data(), &length), "MPI_Type_get_name");
  auto layout = std::make_unique<Layout>(decode(type));
  if (layout->name() != name.data()) *layout = layout->named(name.data());

  // Setting the attribute twice would delete a value that another thread may be reading.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (const Layout* const earlier = cached(type)) return *earlier;
  check(MPI_Type_set_attr(type, cache_key(), layout.get()), "MPI_Type_set_attr");
  return *layout.release();
}

}  // namespace

Layout flatten(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL) fail(ErrorClass::Type, "the datatype is MPI_DATATYPE_NULL");
  require_mpi();
  const Layout* const layout = cached(type);
  return layout != nullptr ? *layout : decode_and_cache(type);
}

}  // namespace typeflat

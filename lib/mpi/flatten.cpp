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

int make_key() {
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, free_layout, &key, nullptr), "MPI_Type_create_keyval");
  return key;
}

int key_for(Representation representation) {
  static const std::array keys{make_key(), make_key()};
  return keys[static_cast<std::size_t>(representation)];
}

const Layout* cached(MPI_Datatype type, Representation representation) {
  void* layout = nullptr;
  int found = 0;
  check(MPI_Type_get_attr(type, key_for(representation), static_cast<void*>(&layout), &found),
        "MPI_Type_get_attr");
  return found != 0 ? static_cast<const Layout*>(layout) : nullptr;
}

[[gnu::noinline]] const Layout& decode_and_cache(MPI_Datatype type, Representation representation) {
  auto layout = std::make_unique<Layout>(decode(type, representation));
  if (std::string name = name_of(type); name != layout->name()) *layout = layout->named(std::move(name));

  // Setting the attribute twice would delete a value that another thread may be reading.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (const Layout* const earlier = cached(type, representation)) return *earlier;
  check(MPI_Type_set_attr(type, key_for(representation), layout.get()), "MPI_Type_set_attr");
  return *layout.release();
}

}  // namespace

Layout detail::flatten(MPI_Datatype type, Representation representation) {
  if (type == MPI_DATATYPE_NULL) fail(ErrorClass::Type, "the datatype is MPI_DATATYPE_NULL");
  require_mpi();
  const Layout* const layout = cached(type, representation);
  return layout != nullptr ? *layout : decode_and_cache(type, representation);
}

Layout flatten(MPI_Datatype type) { return detail::flatten(type, Representation::Native); }

}  // namespace typeflat

#include <array>

#include "decode.hpp"
#include "layout_attribute.hpp"

namespace typeflat {

Layout detail::flatten(MPI_Datatype type, Representation representation) {
  require_datatype("the datatype", type);
  require_mpi();
  static const std::array caches{LayoutAttribute(), LayoutAttribute()};
  const LayoutAttribute& cache = caches[static_cast<std::size_t>(representation)];
  if (const Layout* const cached = cache.find(type)) return *cached;
  const Layout layout = decode(type, representation);
  std::string name = name_of(type);
  return cache.keep(type, name == layout.name() ? layout : layout.named(std::move(name)));
}

Layout flatten(MPI_Datatype type) { return detail::flatten(type, detail::Representation::Native); }

}  // namespace typeflat

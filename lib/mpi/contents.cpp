#include "contents.hpp"

#include <array>

#ifdef OPEN_MPI
// What MPI_Type_get_contents calls before it makes a whole copy of a child for each reference to it. Open MPI
// 4 and 5 export it with this signature.
extern "C" [[gnu::weak]] std::int32_t ompi_datatype_get_args(
    const ompi_datatype_t* type, std::int32_t wants_arguments, std::int32_t* integer_count,
    std::int32_t* integers, std::int32_t* address_count, std::ptrdiff_t* addresses, std::int32_t* type_count,
    ompi_datatype_t** types, std::int32_t* combiner);
#endif

namespace typeflat::detail {
namespace {

#ifdef OPEN_MPI
/// By the library that is loaded, since one build of a program runs on several major versions.
bool lends_children() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string_view version = text.data();
  return ompi_datatype_get_args != nullptr &&
         (version.starts_with("Open MPI v4.") || version.starts_with("Open MPI v5."));
}

/// Fills `contents` with the children that `type` itself holds, if the host can tell.
bool borrow(MPI_Datatype type, Contents& contents) {
  static const bool is_possible = lends_children();
  auto integers = static_cast<int>(contents.integers.size());
  auto addresses = static_cast<int>(contents.addresses.size());
  auto types = static_cast<int>(contents.types.size());
  return is_possible && ompi_datatype_get_args(type, 1, &integers, contents.integers.data(), &addresses,
                                               contents.addresses.data(), &types, contents.types.data(),
                                               nullptr) == MPI_SUCCESS;
}
#endif

}  // namespace

Contents::Contents(MPI_Datatype type, const Envelope& envelope, std::vector<Datatype>& owned)
    : integers(envelope.integers),
      addresses(envelope.addresses),
      large_counts(envelope.large_counts),
      types(envelope.types) {
  if (envelope.combiner == MPI_COMBINER_NAMED) return;
#ifdef OPEN_MPI
  if (borrow(type, *this)) return;
#endif
#if MPI_VERSION >= 4
  check(MPI_Type_get_contents_c(type, envelope.integers, envelope.addresses, envelope.large_counts,
                                envelope.types, integers.data(), addresses.data(), large_counts.data(),
                                types.data()),
        "MPI_Type_get_contents_c");
#else
  check(MPI_Type_get_contents(type, static_cast<int>(envelope.integers), static_cast<int>(envelope.addresses),
                              static_cast<int>(envelope.types), integers.data(), addresses.data(),
                              types.data()),
        "MPI_Type_get_contents");
#endif
  for (MPI_Datatype child : types) {
    if (Datatype adopted = adopt(child); adopted.get() != MPI_DATATYPE_NULL)
      owned.push_back(std::move(adopted));
  }
}

}  // namespace typeflat::detail

#include "packing.hpp"

#include <cstring>

#include "errors.hpp"
#include "typeflat/external32.hpp"

namespace typeflat::pmpi {
namespace {

/// Below this, asking where the buffers are costs more than typeflat saves.
constexpr int64_t size_worth_asking = 16384;

Outcome raise(MPI_Comm comm, const Error& error) {
  const int code = code_for(error);
  MPI_Comm_call_errhandler(comm, code);
  return {Path::Packed, code};
}

bool touches_device(const Packing& packing, const Layout& layout) {
  return is_on_device(address_at(packing.memory, layout.data().bytes.offset)) ||
         is_on_device(packing.rest().data());
}

bool is_external32(const char* representation) {
  return representation != nullptr && std::strcmp(representation, "external32") == 0;
}

}  // namespace

Outcome pack_native(const Packing& packing, MPI_Comm comm) {
  if (!packing.is_plausible() || comm == MPI_COMM_NULL) return {Path::Declined};
  KnownType& known = know(packing.type);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(known.size, packing.count, &bytes) || bytes <= 0) return {Path::Declined};
  try {
    // MPICH would cut the data short, and report success.
    std::byte* const packed = checked_packed(packing.rest(), bytes);
    if (known.layout == nullptr) use(known, packing.count);
    if (known.layout == nullptr) return {Path::SeldomUsed, MPI_SUCCESS, bytes};
    if (has_devices() && (bytes < size_worth_asking || touches_device(packing, *known.layout)))
      return {Path::Device, MPI_SUCCESS, bytes};
    TypedBuffer("the buffer", *known.layout, packing.memory, packing.count).run(packing.direction, packed);
    return {Path::Packed, MPI_SUCCESS, bytes};
  } catch (const Error& error) {
    return raise(comm, error);
  } catch (const std::exception&) {
    return {Path::Declined};
  }
}

/// Every host departs from external32 on some types, so the bytes must not depend on how often a type was
/// used.
Outcome pack_external(const Packing& packing, const char* representation) {
  if (!packing.is_plausible() || external_size(representation, packing.count, packing.type) <= 0)
    return {Path::Declined};
  try {
    const Layout layout = flatten(packing.type);
    if (touches_device(packing, layout)) return {Path::Device};
    return {Path::Packed, MPI_SUCCESS,
            packing.direction == Pack ? pack_external32(layout, packing.memory, packing.count, packing.rest())
                                      : unpack_external32(layout, packing.rest(),
                                                          const_cast<void*>(packing.memory), packing.count)};
  } catch (const Error& error) {
    return raise(MPI_COMM_WORLD, error);
  } catch (const std::exception&) {
    return {Path::Declined};
  }
}

int64_t external_size(const char* representation, int64_t count, MPI_Datatype type) {
  try {
    return is_external32(representation) ? external32_size(flatten(type), count) : -1;
  } catch (const std::exception&) {
    return -1;
  }
}

}  // namespace typeflat::pmpi

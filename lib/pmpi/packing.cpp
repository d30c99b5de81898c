#include "packing.hpp"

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

/// Converts in host memory, with a copy of whichever side is on a device.
int64_t convert(const Packing& packing, const Layout& type, int64_t size) {
  std::byte* const packed = checked_packed(packing.rest(), size);
  std::optional<HostCopy> typed_copy;
  std::optional<HostCopy> packed_copy;
  if (packing.memory == nullptr) require_address("the buffer", type.data().bytes.offset);
  if (is_on_device(address_at(packing.memory, type.data().bytes.offset)))
    typed_copy.emplace(type, packing.memory, packing.count);
  if (is_on_device(packed)) packed_copy.emplace(Layout(Basic::Byte), packed, size);
  const Layout& layout = typed_copy ? typed_copy->layout() : type;
  std::byte* const memory = typed_copy ? typed_copy->data() : address_at(packing.memory, 0);
  const int64_t count = typed_copy ? 1 : packing.count;
  const std::span bytes(packed_copy ? packed_copy->data() : packed, as_size(size));
  std::optional<HostCopy>& from = packing.direction == Pack ? typed_copy : packed_copy;
  std::optional<HostCopy>& to = packing.direction == Pack ? packed_copy : typed_copy;
  if (from) from->fetch();
  packing.direction == Pack ? pack_external32(layout, memory, count, bytes)
                            : unpack_external32(layout, bytes, memory, count);
  if (to) to->deliver(to->layout().size());
  return size;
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
  const std::optional<External> external =
      packing.is_plausible() ? in_external32(representation, packing.count, packing.type) : std::nullopt;
  if (!external || external->size == 0) return {Path::Declined};
  try {
    return {Path::Packed, MPI_SUCCESS, convert(packing, external->layout, external->size)};
  } catch (const Error& error) {
    return raise(MPI_COMM_WORLD, error);
  } catch (const std::exception&) {
    return {Path::Declined};
  }
}

std::optional<External> in_external32(const char* representation, int64_t count, MPI_Datatype type) {
  if (!is_external32(representation)) return std::nullopt;
  try {
    const Layout layout = flatten(type);
    return External{layout, external32_size(layout, count)};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace typeflat::pmpi

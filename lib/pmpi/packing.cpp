#include "packing.hpp"

#include "element_traits.hpp"
#include "errors.hpp"
#include "typeflat/external32.hpp"

namespace typeflat::pmpi {
namespace {

/// Below this, asking where the buffers are costs more than typeflat saves.
constexpr int64_t size_worth_asking = 16384;

[[gnu::noinline]] Outcome raise(MPI_Comm comm, const Error& error) {
  const int code = code_for(mpi_error_class(error.error_class()), error.what());
  MPI_Comm_call_errhandler(comm, code);
  return {Path::Packed, code};
}

bool touches_device(const Packing& packing, const Layout& layout) {
  return is_on_device(address_at(packing.memory, layout.data().bytes.offset)) ||
         is_on_device(packing.rest().data());
}

bool touches_device(const Packing& packing) {
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  MPI_Type_get_true_extent_x(packing.type, &lower, &extent);
  return is_on_device(address_at(packing.memory, lower)) || is_on_device(packing.rest().data());
}

/// From MPI 4 on, errors of no communicator belong to `MPI_COMM_SELF`, but hosts still heed the world's
/// handler.
MPI_Comm comm_for_errors() {
  if (MPI_VERSION < 4) return MPI_COMM_WORLD;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_SELF, &handler);
  const bool is_default = handler == MPI_ERRORS_ARE_FATAL;
  MPI_Errhandler_free(&handler);
  return is_default ? MPI_COMM_WORLD : MPI_COMM_SELF;
}

/// MPICH would write beyond a short buffer. Open MPI checks, and may need less than the size that it gives.
void require_room_for_host(const Packing& packing, int64_t native_size) {
  // No element is larger in external32, and asking takes as long as a small pack.
  if (!host_is_mpich || std::ssize(packing.rest()) >= native_size) return;
  MPI_Aint each = 0;
  int64_t size = 0;
  const bool is_known = MPI_Pack_external_size("external32", 1, packing.type, &each) == MPI_SUCCESS;
  if (is_known && !__builtin_mul_overflow(each, packing.count, &size))
    static_cast<void>(checked_packed(packing.rest(), size));
}

/// Converts in host memory, with a copy of whichever side is on a device. No host can convert there.
void convert(const Packing& packing, const Layout& type, int64_t size) {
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
  if (packing.direction == Pack) {
    pack_external32(layout, memory, count, bytes);
  } else {
    unpack_external32(layout, bytes, memory, count);
  }
  if (to) to->deliver(to->layout().size());
}

}  // namespace

// A host packs a small type in the time of a few calls.
[[gnu::flatten]] Outcome pack_native(const Packing& packing, MPI_Comm comm) {
  if (!packing.is_plausible() || comm == MPI_COMM_NULL) return {Path::Declined};
  KnownType& known = know(packing.type);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(known.size, packing.count, &bytes) || bytes <= 0) return {Path::Declined};
  try {
    // MPICH would cut the data short, and report success.
    std::byte* const packed = checked_packed(packing.rest(), bytes);
    if (known.layout == nullptr) {
      const unsigned calls_timed = use(known, bytes);
      if (known.layout == nullptr) return {Path::SeldomUsed, MPI_SUCCESS, bytes, calls_timed};
    }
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

bool has_one_external_form(const Layout& type) {
  return std::ranges::all_of(type.element_types(), [](const ElementCount& found) {
    const ElementTraits traits = traits_of(found.element);
    const bool is_plain =
        traits.encoding != Encoding::Logical && traits.encoding != Encoding::LongDouble && traits.parts == 1;
    return is_plain && traits.external_size == found.element.size && found.element.size <= sizeof(double);
  });
}

Outcome pack_external(const Packing& packing, const char* representation) {
  if (!packing.is_plausible() || !is_external32(representation)) return {Path::Declined};
  KnownType& known = know(packing.type);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(known.size, packing.count, &bytes) || bytes <= 0) return {Path::Declined};
  try {
    if (known.layout == nullptr && has_devices() && touches_device(packing)) compile(known);
    const unsigned calls_timed = known.layout == nullptr ? use(known, bytes) : 0;
    if (known.layout != nullptr && !known.has_one_external_form.has_value())
      known.has_one_external_form = has_one_external_form(*known.layout);
    if (known.layout != nullptr && known.has_one_external_form == true) {
      // Such elements keep their size.
      convert(packing, *known.layout, bytes);
      return {Path::Packed, MPI_SUCCESS, bytes};
    }
    require_room_for_host(packing, bytes);
    return {known.layout == nullptr ? Path::SeldomUsed : Path::ExternalForm, MPI_SUCCESS, bytes, calls_timed};
  } catch (const Error& error) {
    return raise(comm_for_errors(), error);
  } catch (const std::exception&) {
    return {Path::Declined};
  }
}

}  // namespace typeflat::pmpi

#include "compiled_types.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "decode.hpp"
#include "layout_attribute.hpp"

namespace typeflat::pmpi {
namespace {

using namespace detail;

constexpr unsigned uses_worth_compiling = 4;
/// From this size on, one pack repays compiling a type of few arguments.
constexpr int64_t size_worth_compiling = int64_t{2} << 20;
constexpr int64_t bytes_an_argument = 4096;

/// Counts the compiled types that have been freed, any of which a thread may still point to.
std::atomic<std::uint64_t> generation = 1;
constinit thread_local std::array<KnownType, 512> table{};

const LayoutAttribute& compiled() {
  static const LayoutAttribute attribute([] { ++generation; });
  return attribute;
}

/// Open MPI copies a type's parts when asked for them, which takes as long as a pack unless they repeat.
bool is_cheap_to_open(MPI_Datatype type, int64_t count) {
  constexpr std::array repeating{MPI_COMBINER_VECTOR, MPI_COMBINER_HVECTOR, MPI_COMBINER_SUBARRAY,
                                 MPI_COMBINER_DARRAY};
  return host_is_mpich || count >= 16 || std::ranges::count(repeating, Envelope(type).combiner) != 0;
}

/// The two places that a handle may have.
KnownType* places_of(MPI_Datatype type) {
  const std::uint64_t hash = std::hash<MPI_Datatype>()(type) * 0x9e3779b97f4a7c15U;
  return &table[(hash >> 56) * 2];
}

}  // namespace

KnownType& know(MPI_Datatype type) {
  KnownType* known = places_of(type);
  if (known[0].handle != type) {
    if (known[1].handle != type) known[1] = std::exchange(known[0], {type, 0, 0, 0, nullptr});
    known += known[0].handle == type ? 0 : 1;
  }
  if (known->layout != nullptr) {
    const std::uint64_t now = generation.load(std::memory_order_acquire);
    if (known->generation == now) return *known;
    known->generation = now;
    known->layout = compiled().find(type);
    if (known->layout == nullptr) known->uses = 0;
  }
  MPI_Count size = 0;
  MPI_Type_size_x(type, &size);
  known->size = size;
  return *known;
}

void use(KnownType& known, int64_t count) {
  const int64_t bytes = count * known.size;
  const unsigned uses = ++known.uses;
  if (uses != uses_worth_compiling && (uses > 1 || bytes < size_worth_compiling)) return;
  try {
    if (uses == 1 && !is_cheap_to_open(known.handle, count)) return;
    known.generation = generation;
    known.layout = &compiled().keep(
        known.handle, uses > 1 ? flatten(known.handle)
                               : decode(known.handle, Representation::Native, bytes / bytes_an_argument));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the host packs what is not compiled.
  }
}

void forget_uses(MPI_Datatype type) {
  for (KnownType& known : std::span(places_of(type), 2)) {
    if (known.handle == type) known.uses = 0;
  }
}

int commit_type(decltype(&PMPI_Type_commit) host, MPI_Datatype* type) {
  const int code = host(type);
  if (code == MPI_SUCCESS) forget_uses(*type);
  return code;
}

}  // namespace typeflat::pmpi

#pragma once

#include <optional>

#include "buffer.hpp"
#include "compiled_types.hpp"
#include "device.hpp"
#include "report.hpp"

// MPI_Pack, MPI_Unpack and their external32 forms. Arguments that are plainly wrong are left to the host to
// report.
namespace typeflat::pmpi {

using namespace detail;

struct Packing {
  Direction direction;
  const void* memory;
  int64_t count;
  MPI_Datatype type;
  const void* packed;
  int64_t packed_size;
  int64_t position;

  [[nodiscard]] bool is_plausible() const {
    return type != MPI_DATATYPE_NULL && type != MPI_Datatype{} && packed != nullptr &&
           (count | position) >= 0 && packed_size > 0;
  }
  [[nodiscard]] std::span<std::byte> rest() const {
    return {address_at(packed, position), as_size(std::max<int64_t>(packed_size - position, 0))};
  }
};

/// `code` is that of a call which is done, on the path `Path::Packed`. Any other path is the host's.
struct Outcome {
  Path path;
  int code = MPI_SUCCESS;
  int64_t bytes = 0;
  unsigned calls_timed = 0;  ///< For how many calls the host's time in this one stands.
};
Outcome pack_native(const Packing& packing, MPI_Comm comm);
Outcome pack_external(const Packing& packing, const char* representation);
/// Whether every host packs `type` in external32 as the standard says.
bool has_one_external_form(const Layout& type);

template <class Host>
int call_timed(MPI_Datatype type, unsigned calls_timed, Host host) {
  if (calls_timed == 0) return host();
  const auto start = std::chrono::steady_clock::now();
  const int code = host();
  save(type, calls_timed * (std::chrono::steady_clock::now() - start));
  return code;
}

template <class Position, class Serve, class Host>
int finish(MPI_Datatype type, Position* position, Serve serve, Host host) {
  const Tick tick;
  const Outcome outcome = position != nullptr ? serve() : Outcome{Path::Declined};
  if (outcome.path == Path::Packed) *position += static_cast<Position>(outcome.bytes);
  const int code = outcome.path == Path::Packed ? outcome.code : call_timed(type, outcome.calls_timed, host);
  if (code != MPI_SUCCESS) forget_uses(type);
  tick.count(outcome.path, outcome.bytes);
  return code;
}

struct NativePack {
  int operator()(auto host, const void* memory, auto count, MPI_Datatype type, void* packed, auto size,
                 auto* position, MPI_Comm comm) const {
    return finish(
        type, position,
        [&] { return pack_native({Pack, memory, count, type, packed, size, *position}, comm); },
        [&] { return host(memory, count, type, packed, size, position, comm); });
  }
};

struct NativeUnpack {
  int operator()(auto host, const void* packed, auto size, auto* position, void* memory, auto count,
                 MPI_Datatype type, MPI_Comm comm) const {
    return finish(
        type, position,
        [&] { return pack_native({Unpack, memory, count, type, packed, size, *position}, comm); },
        [&] { return host(packed, size, position, memory, count, type, comm); });
  }
};

struct ExternalPack {
  int operator()(auto host, const char* name, const void* memory, auto count, MPI_Datatype type, void* packed,
                 auto size, auto* position) const {
    return finish(
        type, position,
        [&] { return pack_external({Pack, memory, count, type, packed, size, *position}, name); },
        [&] { return host(name, memory, count, type, packed, size, position); });
  }
};

struct ExternalUnpack {
  int operator()(auto host, const char* name, const void* packed, auto size, auto* position, void* memory,
                 auto count, MPI_Datatype type) const {
    return finish(
        type, position,
        [&] { return pack_external({Unpack, memory, count, type, packed, size, *position}, name); },
        [&] { return host(name, packed, size, position, memory, count, type); });
  }
};

}  // namespace typeflat::pmpi

#pragma once

#include "host.hpp"
#include "typeflat/combine.hpp"
#include "typeflat/coordinates.hpp"
#include "typeflat/typeflat.h"

struct TypeflatLayout {
  typeflat::Layout layout;
};

// Between C's arguments and C++'s.
namespace typeflat::c {

using namespace detail;

/// Keeps the message of the exception in flight, and returns its class.
[[gnu::cold]] int caught() noexcept;

template <class Action>
[[gnu::always_inline]] inline int guarded(Action action) noexcept {
  try {
    action();
    return MPI_SUCCESS;
  } catch (...) {
    return caught();
  }
}

inline const Layout& layout_of(typeflat_layout handle, const char* name = "layout") {
  if (handle == nullptr) fail(ErrorClass::Type, name, " is null");
  return handle->layout;
}

/// A rank with a null Layout must still join a collective call, so it gives a type that all ranks refuse.
inline AnyType any_type(typeflat_layout handle) {
  return handle != nullptr ? AnyType(handle->layout) : AnyType(MPI_DATATYPE_NULL);
}

/// Sets `*out` to a new handle on what `make` returns.
template <class Make>
int give_layout(typeflat_layout* out, Make make) noexcept {
  return guarded([&] {
    required("the result", out) = nullptr;
    *out = new TypeflatLayout{make()};
  });
}

template <class T>
std::span<T> array_of(const char* name, T* values, int64_t count) {
  if (count < 0) fail(ErrorClass::Count, "the size of ", name, " is negative: ", count);
  if (count > 0) required(name, values);
  return {values, as_size(count)};
}

inline std::span<std::byte> bytes_at(const char* name, const void* buffer, int64_t size) {
  return array_of(name, address_at(buffer, 0), size);
}

static_assert(sizeof(typeflat_segment) == sizeof(Segment));
inline std::span<Segment> segments_at(const char* name, const typeflat_segment* list, int64_t count) {
  return array_of(name, reinterpret_cast<Segment*>(const_cast<typeflat_segment*>(list)), count);
}

inline Order order_of(int order) {
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
    fail(ErrorClass::Arg, "order is ", order, ", not MPI_ORDER_C or MPI_ORDER_FORTRAN");
  return order == MPI_ORDER_C ? Order::C : Order::Fortran;
}

Op op_of(MPI_Op op);

inline Coordinates given(const char* name, const int64_t* values, int ndims) {
  return Coordinates(array_of(name, values, ndims));
}

inline Coordinates optional(const int64_t* values, int ndims) {
  return values != nullptr ? given("an array", values, ndims) : Coordinates();
}

}  // namespace typeflat::c

#pragma once

#include <mpi.h>

#include <utility>
#include <variant>

#include "typeflat/error.hpp"
#include "typeflat/layout.hpp"

namespace typeflat {

/// The most levels of constructors that `flatten` follows.
inline constexpr std::int64_t max_nesting = 1 << 18;

/// The Layout of any datatype, committed or not, with the bounds that the host MPI gives it. The first call
/// takes time linear in the constructors' arguments; the result is kept with the type until that is freed.
/// Safe under `MPI_THREAD_MULTIPLE`.
Layout flatten(MPI_Datatype type);

/// Owns a derived datatype, and frees it unless MPI is already finalised.
class Datatype {
 public:
  Datatype() = default;
  explicit Datatype(MPI_Datatype derived) : type_(derived) {}
  Datatype(Datatype&& other) noexcept : type_(other.release()) {}
  Datatype& operator=(Datatype&& other) noexcept {
    std::swap(type_, other.type_);
    return *this;
  }
  ~Datatype();

  [[nodiscard]] MPI_Datatype get() const { return type_; }
  /// Leaves the freeing to the caller.
  [[nodiscard]] MPI_Datatype release() { return std::exchange(type_, MPI_DATATYPE_NULL); }

 private:
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
};

/// The simplest committed datatype with the Layout's type signature, displacements and bounds.
Datatype to_datatype(const Layout& layout);

/// The host's predefined type for `element`. Throws if it has none.
MPI_Datatype predefined_type(Element element);

/// An argument that may be a Layout or a datatype.
class AnyType {
 public:
  AnyType(const Layout& layout) : type_(layout) {}  // NOLINT(google-explicit-constructor)
  AnyType(MPI_Datatype type) : type_(type) {}       // NOLINT(google-explicit-constructor)

  /// Null if this is a Layout.
  [[nodiscard]] const MPI_Datatype* datatype() const { return std::get_if<MPI_Datatype>(&type_); }
  [[nodiscard]] Layout layout() const {
    return datatype() != nullptr ? flatten(*datatype()) : std::get<Layout>(type_);
  }

 private:
  std::variant<MPI_Datatype, Layout> type_;
};

/// The host's `MPI_ERR_` value.
int mpi_error_class(ErrorClass error_class);

}  // namespace typeflat

#pragma once

#include <mpi.h>

#include <deque>

#include "recipe.hpp"
#include "typeflat/typeflat.hpp"

namespace typeflat::test {

/// Builds MPI datatypes with MPI's own constructors, and frees them at the end of its scope.
class HostTypes {
 public:
  using Addresses = std::vector<MPI_Aint>;

  /// Calls a constructor, with vectors in place of its arrays. The type is not committed.
  template <class Constructor, class... Arguments>
  static Datatype owned(Constructor constructor, const Arguments&... arguments) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    constructor(pass(arguments)..., &type);
    return Datatype(type);
  }
  template <class Constructor, class... Arguments>
  MPI_Datatype make(Constructor constructor, const Arguments&... arguments) {
    return types_.emplace_back(owned(constructor, arguments...)).get();
  }
  /// Also records the host's bounds in every node of `recipe`.
  MPI_Datatype make(Recipe& recipe);

  static MPI_Datatype committed(MPI_Datatype type) {
    MPI_Type_commit(&type);
    return type;
  }

  HostTypes() = default;
  HostTypes(const HostTypes&) = delete;
  HostTypes& operator=(const HostTypes&) = delete;
  ~HostTypes() { clear(); }
  /// Outer types go first, so that no host frees a long chain by recursion.
  void clear() {
    while (!types_.empty()) types_.pop_back();
  }

 private:
  template <class T>
  static auto pass(const T& value) {
    if constexpr (std::ranges::range<T>) {
      return value.data();
    } else {
      return value;
    }
  }
  MPI_Datatype construct(Recipe& recipe);

  std::deque<Datatype> types_;
};

int world_rank();
int world_size();

/// A path that all ranks share, removed at the end of its scope.
class ScratchFile {
 public:
  explicit ScratchFile(const Bytes& contents = {}, MPI_Comm comm = MPI_COMM_WORLD);
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Collective: what the file holds once every rank is here.
  [[nodiscard]] Bytes contents() const;
  [[nodiscard]] MPI_File open(int mode = MPI_MODE_RDWR, MPI_Info info = MPI_INFO_NULL) const;

 private:
  MPI_Comm comm_;
  std::string path_;
};

}  // namespace typeflat::test

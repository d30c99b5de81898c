#pragma once

#include <mpi.h>

#include <array>
#include <string>

namespace typeflat::test {

/// The value of `key`, or "" if there is none. Frees `info`.
inline std::string take_hint(MPI_Info info, const char* key) {
  std::array<char, MPI_MAX_INFO_VAL + 1> value{};
  int found = 0;
  MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value.data(), &found);
  MPI_Info_free(&info);
  return value.data();
}

}  // namespace typeflat::test

#pragma once

#include <mpi.h>

#include <string>

#include "file_access.hpp"

namespace typeflat::test {

struct DataArguments {
  MPI_Offset offset;
  void* buffer;
  int count;
  MPI_Datatype type;
};

/// The function's name without "MPI_File_".
std::string name_of(const DataCall& call);

/// Makes the call and completes it. Returns the first error.
int perform(const DataCall& call, MPI_File file, const DataArguments& arguments, MPI_Status* status);

}  // namespace typeflat::test

#pragma once

#include <mpi.h>

#include "typeflat/datatype.hpp"

namespace typeflat {

/// `MPI_File_set_view` in the native representation, with the simplest filetype that selects the same bytes.
/// Collective. A rank whose view is illegal still takes part, keeps its old view and position, and then
/// throws.
void set_view(MPI_File file, MPI_Offset displacement, const AnyType& etype, const AnyType& filetype,
              MPI_Info info = MPI_INFO_NULL);

}  // namespace typeflat

#pragma once

#include "served_file.hpp"

namespace typeflat::pmpi {

int set_view(decltype(&PMPI_File_set_view) host, MPI_File handle, MPI_Offset displacement, MPI_Datatype etype,
             MPI_Datatype filetype, const char* representation, MPI_Info info);
void get_view(ServedFile& file, MPI_Offset* displacement, MPI_Datatype* etype, MPI_Datatype* filetype,
              char* representation);

/// Throws `invalid_type` unless the host would accept `type` in a transfer.
void require_valid_type(const char* name, MPI_Datatype type);

}  // namespace typeflat::pmpi

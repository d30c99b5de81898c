#pragma once

#include "typeflat/typeflat.h"

extern "C" {
int fortran_pack(int64_t calls, bool unpacks, void* memory, int64_t count, typeflat_layout layout,
                 void* packed, int64_t bytes);
int fortran_set_view(typeflat_file file, int64_t displacement, MPI_Fint etype, MPI_Fint filetype,
                     MPI_Fint info);
int fortran_transfer(typeflat_file file, bool reads, const void* memory, int64_t count, MPI_Fint type);
}

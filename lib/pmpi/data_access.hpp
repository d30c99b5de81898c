#pragma once

#include "served_file.hpp"

// The MPI_File_ calls that move data.
namespace typeflat::pmpi {

struct DataCall {
  Call call;

  void operator()(ServedFile& file, MPI_Offset offset, const void* buffer, MPI_Count count, MPI_Datatype type,
                  void* result = nullptr) const;
  void operator()(ServedFile& file, const void* buffer, MPI_Count count, MPI_Datatype type,
                  void* result = nullptr) const {
    (*this)(file, 0, buffer, count, type, result);
  }

  static int64_t size_of(const void* buffer, MPI_Count count, MPI_Datatype type, void* result = nullptr);
  static int64_t size_of(MPI_Offset /*offset*/, const void* buffer, MPI_Count count, MPI_Datatype type,
                         void* result = nullptr) {
    return size_of(buffer, count, type, result);
  }
};

void end_split(ServedFile& file, const void* buffer, MPI_Status* status);

}  // namespace typeflat::pmpi

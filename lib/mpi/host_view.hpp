#pragma once

#include <array>

#include "host.hpp"

namespace typeflat::detail {

/// The view that a host file has now.
struct HostView {
  MPI_Offset displacement = 0;
  MPI_Datatype etype = MPI_DATATYPE_NULL;
  MPI_Datatype filetype = MPI_DATATYPE_NULL;
  std::array<char, MPI_MAX_DATAREP_STRING + 1> representation{};

  explicit HostView(MPI_File file) {
    require_file(file);
    check(MPI_File_get_view(file, &displacement, &etype, &filetype, representation.data()),
          "MPI_File_get_view");
    owned_ = {adopt(etype), adopt(filetype)};
  }

 private:
  std::array<Datatype, 2> owned_;
};

}  // namespace typeflat::detail

#include "typeflat/view.hpp"

#include "file_view.hpp"
#include "host_view.hpp"

namespace typeflat {
namespace {

using namespace detail;

/// Takes part in the collective call without changing anything.
void keep_view(MPI_File file, int mode, MPI_Info info) {
  const HostView old(file);
  const bool sequential = (mode & MPI_MODE_SEQUENTIAL) != 0;
  MPI_Offset position = 0;
  if (!sequential) MPI_File_get_position(file, &position);
  MPI_File_set_view(file, sequential ? MPI_DISPLACEMENT_CURRENT : old.displacement, old.etype, old.filetype,
                    old.representation.data(), info);
  if (!sequential) MPI_File_seek(file, position, MPI_SEEK_SET);
}

}  // namespace

void set_view(MPI_File file, MPI_Offset displacement, const AnyType& etype, const AnyType& filetype,
              MPI_Info info) {
  require_mpi();
  require_file(file);
  int mode = 0;
  check(MPI_File_get_amode(file, &mode), "MPI_File_get_amode");
  Datatype simple_etype;
  Datatype simple_filetype;
  try {
    require_info(info);
    const bool current = displacement == MPI_DISPLACEMENT_CURRENT && (mode & MPI_MODE_SEQUENTIAL) != 0;
    const bool writable = (mode & MPI_MODE_RDONLY) == 0;
    const FileView view(current ? 0 : displacement, etype.layout(), filetype.layout(), writable);
    // A host that refuses a type leaves the call at once, and the other ranks would wait for it.
    if (etype.datatype() != nullptr) require_committed("the etype", *etype.datatype());
    require_legal_etype(etype.layout(), writable);
    if (!host_is_mpich && !(view.tile().is_monotonic() && etype.layout().is_monotonic()))
      fail(ErrorClass::Type,
           "the view overlaps itself, which Open MPI refuses: read it through typeflat::File");
    if (etype.datatype() == nullptr) simple_etype = to_datatype(etype.layout());
    // Hosts mishandle a filetype whose data does not start at its origin, so the displacement takes that up.
    const LayoutData& tile = view.tile().data();
    simple_filetype =
        to_datatype(current ? make_layout(tile.typed.shifted(view.origin()), tile.markers) : view.tile());
    if (!current) displacement = view.origin();
  } catch (...) {
    keep_view(file, mode, info == MPI_Info{} ? MPI_INFO_NULL : info);
    throw;
  }
  MPI_Datatype host_etype = etype.datatype() != nullptr ? *etype.datatype() : simple_etype.get();
  check(MPI_File_set_view(file, displacement, host_etype, simple_filetype.get(), "native", info),
        "MPI_File_set_view");
}

}  // namespace typeflat

#include "file_control.hpp"

#include <cstring>

#include "opening.hpp"

namespace typeflat::pmpi {
namespace {

bool is_writable(const OpenFile& file) { return (file.amode & MPI_MODE_RDONLY) == 0; }

/// Calls `visit(key)` for each hint.
template <class Visit>
void for_each_key(MPI_Info info, Visit visit) {
  int count = 0;
  if (info != MPI_INFO_NULL) MPI_Info_get_nkeys(info, &count);
  std::array<char, MPI_MAX_INFO_KEY + 1> key{};
  for (int i = 0; i < count; ++i) {
    if (MPI_Info_get_nthkey(info, i, key.data()) == MPI_SUCCESS) visit(key.data());
  }
}

void set_own_view(OpenFile& open, MPI_Offset displacement, MPI_Datatype etype, MPI_Datatype filetype,
                  const char* representation, MPI_Info info) {
  Failure invalid;
  invalid.attempt([&] {
    require_committed("the etype", etype);
    require_committed("the filetype", filetype);
  });
  Failure unsuitable = invalid;
  unsuitable.attempt([&] { require_legal_etype(flatten(etype), is_writable(open)); });
  with_host_classes(invalid, [&] {
    open.set_view(displacement, etype, filetype, representation != nullptr ? representation : "", info,
                  unsuitable);
  });
}

}  // namespace

int set_view(decltype(&PMPI_File_set_view) host, MPI_File handle, MPI_Offset displacement, MPI_Datatype etype,
             MPI_Datatype filetype, const char* representation, MPI_Info info) {
  FileState* const file = state_of(handle);
  if (file != nullptr && file->later)
    guarded(handle, [&] { serve_if_external(*file, handle, representation); });
  if (file == nullptr || !file->open)
    return host(handle, displacement, etype, filetype, representation, info);
  OpenFile& open = *file->open;
  bool is_for_host = false;
  const int code = guarded(handle, [&] {
    try {
      set_own_view(open, displacement, etype, filetype, representation, info);
    } catch (const Error& error) {
      // Every rank has the same error. A sequential file's position cannot be handed to the host.
      is_for_host =
          error.error_class() == ErrorClass::UnsupportedDatarep && (open.amode & MPI_MODE_SEQUENTIAL) == 0;
      if (!is_for_host) throw;
      if (!file->left_to_host) open.sync();
      return;
    }
    if (file->left_to_host && is_writable(open)) MPI_File_sync(handle);
    file->left_to_host.reset();
    for_each_key(info, [&](const char* key) { file->view_hints[key] = hint_in(info, key); });
    file->etype = {etype, open.is_external()};
    file->filetype = {filetype, open.is_external()};
  });
  if (code != MPI_SUCCESS || !is_for_host) return code;
  const int hosts = host(handle, displacement, etype, filetype, representation, info);
  // A view that the host refuses on any rank leaves the file with whoever served it.
  Tally refused;
  refused.highest[0] = hosts == MPI_SUCCESS ? 0 : 1;
  const int agreed = guarded(handle, [&] {
    if (open.group.agree({}, refused).highest[0] == 0) {
      file->left_to_host = Path::Representation;
    } else if (hosts == MPI_SUCCESS) {
      fail(ErrorClass::NotSame, "the host refused the view on another rank");
    }
  });
  return hosts != MPI_SUCCESS ? hosts : agreed;
}

int set_info(decltype(&PMPI_File_set_info) host, MPI_File handle, MPI_Info info) {
  FileState* const file = state_of(handle);
  const int hosts = host(handle, info);
  if (file == nullptr || !file->open) return hosts;
  const int own = guarded(handle, [&] {
    MPI_Info accepted = hosts == MPI_SUCCESS ? info : MPI_INFO_NULL;
    file->open->set_info(accepted);
    for_each_key(accepted, [&](const char* key) { file->view_hints.erase(key); });
  });
  return hosts != MPI_SUCCESS ? hosts : own;
}

int get_info(decltype(&PMPI_File_get_info) host, MPI_File handle, MPI_Info* info) {
  FileState* const file = state_of(handle);
  const int code = host(handle, info);
  if (code != MPI_SUCCESS || file == nullptr || file->left_to_host) return code;
  return guarded(handle, [&] {
    for (const auto& [key, value] : file->view_hints) {
      const bool host_knows_it = !hint_in(*info, key.c_str()).empty();
      if (host_knows_it && !value.empty()) MPI_Info_set(*info, key.c_str(), value.c_str());
    }
    Hints hints = file->open->hints();
    hints.cb_nodes = std::min<int64_t>(hints.cb_nodes, file->open->group.size());
    hints.write(*info);
  });
}

int set_atomicity(decltype(&PMPI_File_set_atomicity) host, MPI_File handle, int flag) {
  FileState* const file = state_of(handle);
  if (file == nullptr || !file->open) return host(handle, flag);
  const int code = guarded(handle, [&] { file->open->set_atomicity(flag != 0); });
  return code == MPI_SUCCESS ? host(handle, flag) : code;
}

void get_view(FileState& file, MPI_Offset* displacement, MPI_Datatype* etype, MPI_Datatype* filetype,
              char* representation) {
  const File::View& view = file.open->described;
  required("disp", displacement) = view.displacement;
  std::memcpy(&required("datarep", representation), view.representation.c_str(),
              view.representation.size() + 1);
  required("filetype", filetype) = MPI_DATATYPE_NULL;
  required("etype", etype) = file.etype.copy(view.etype);
  *filetype = file.filetype.copy(view.filetype);
}

}  // namespace typeflat::pmpi

#include "views.hpp"

#include "packing.hpp"

namespace typeflat::pmpi {
namespace {

struct ViewArguments {
  MPI_Offset displacement;
  MPI_Datatype etype;
  MPI_Datatype filetype;
  const char* representation;
  MPI_Info info;
};

/// The name under which typeflat serves a view. Throws `UnsupportedDatarep` for one that only the host can.
const char* own_representation(const ViewArguments& view, const Quirks& quirks) {
  const std::string_view name = view.representation != nullptr ? view.representation : "";
  const bool is_romios_native = name == "NATIVE" || name == "internal" || name == "INTERNAL";
  if (name == "native" || (quirks.host == Quirks::Romio && is_romios_native)) return "native";
  // Under a view of bytes, data of any type may follow.
  const auto is_standard = [](const Layout& type) {
    return has_one_external_form(type) &&
           std::ranges::count(type.element_types(), Element(Basic::Byte), &ElementCount::element) == 0;
  };
  if (name == "external32" && is_standard(flatten(view.etype)) && is_standard(flatten(view.filetype)))
    return "external32";
  fail(ErrorClass::UnsupportedDatarep, "the host converts \"", name, '"');
}

void require_legal(const OpenFile& open, const ViewArguments& view) {
  if (host_is_mpich && MPI_VERSION < 5 &&
      (view.etype == MPI_DATATYPE_NULL || view.filetype == MPI_DATATYPE_NULL))
    fail(ErrorClass::Arg, "the etype or the filetype is MPI_DATATYPE_NULL");
  require_valid_type("the etype", view.etype);
  require_valid_type("the filetype", view.filetype);
  const bool is_current = view.displacement == MPI_DISPLACEMENT_CURRENT;
  if (is_current && !open.has_mode(MPI_MODE_SEQUENTIAL))
    fail(misplaced_current, "MPI_DISPLACEMENT_CURRENT needs a file opened with MPI_MODE_SEQUENTIAL");
  if (!is_current && open.has_mode(MPI_MODE_SEQUENTIAL) && open.quirks().enforces_sequential_mode)
    fail(ErrorClass::Arg, "a file opened with MPI_MODE_SEQUENTIAL needs MPI_DISPLACEMENT_CURRENT");
  if (const Layout filetype = flatten(view.filetype); filetype.size() > 0 && filetype.true_lower_bound() < 0)
    fail(ErrorClass::Io, "the filetype has a negative displacement: ", filetype.true_lower_bound());
  require_legal_etype(flatten(view.etype), !open.has_mode(MPI_MODE_RDONLY));
}

/// Collective: the displacement that the view has, on whichever side the pointer is now.
MPI_Offset resolved(ServedFile& file, MPI_Offset displacement) {
  if (!file.open.has_mode(MPI_MODE_SEQUENTIAL)) return displacement;
  MPI_Offset current = file.open.current_displacement();
  file.open.group().together([&] {
    if (!file.has_hosts_view || !file.host) return;
    check(MPI_File_get_position_shared(file.host->get(), &current), "MPI_File_get_position_shared");
    check(MPI_File_get_byte_offset(file.host->get(), current, &current), "MPI_File_get_byte_offset");
  });
  return displacement == MPI_DISPLACEMENT_CURRENT ? current : displacement;
}

/// The hints in force. Where they forbid typeflat to rewrite gaps, they forbid the host too.
OwnedInfo hints_for_host(const OpenFile& open) {
  OwnedInfo info(open.get_info());
  if (texts_in(info.get())["typeflat_exclusive"] == "disable")
    MPI_Info_set(info.get(), "romio_ds_write", "disable");
  return info;
}

/// Collective. Returns the host's code; a view that it refuses on any rank leaves the file as it was.
int set_hosts_view(decltype(&PMPI_File_set_view) host, ServedFile& file, const ViewArguments& view) {
  OpenFile& open = file.open;
  open.set_info(view.info);
  const std::string path = open.hand_over();
  if (!file.host) {
    constexpr int passed_on = MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY;
    // ROMIO would take a colon in a folder's name for the end of a prefix.
    const bool needs_prefix = open.quirks().strips_prefixes && path.find(':') != std::string::npos;
    file.host.emplace(open.group().comm(), needs_prefix ? "ufs:" + path : path, open.amode() & passed_on,
                      hints_for_host(open).get());
  }
  check(MPI_File_set_atomicity(file.host->get(), open.is_atomic() ? 1 : 0), "MPI_File_set_atomicity");
  const int code = host(file.host->get(), view.displacement, view.etype, view.filetype, view.representation,
                        hints_for_host(open).get());
  if (open.group().agree({}, All{code == MPI_SUCCESS}).value) {
    file.has_hosts_view = true;
  } else if (code == MPI_SUCCESS) {
    fail(ErrorClass::NotSame, "the host refused the view on another rank");
  }
  return code;
}

}  // namespace

void require_valid_type(const char* name, MPI_Datatype type) {
  try {
    require_committed(name, type);
  } catch (const Error& error) {
    throw Error(invalid_type, error.what());
  }
}

int set_view(decltype(&PMPI_File_set_view) host, MPI_File handle, MPI_Offset displacement, MPI_Datatype etype,
             MPI_Datatype filetype, const char* representation, MPI_Info info) {
  ServedFile* const file = served(handle);
  if (file == nullptr) return host(handle, displacement, etype, filetype, representation, info);
  int hosts = MPI_SUCCESS;
  const int own = guarded(*file, CallKind::SetView, [&] {
    ViewArguments view{displacement, etype, filetype, representation, info};
    const char* name = "";
    Failure failure;
    failure.attempt([&] {
      require_legal(file->open, view);
      name = own_representation(view, file->open.quirks());
    });
    view.displacement = resolved(*file, displacement);
    try {
      file->open.set_view(view.displacement, etype, filetype, name, info, failure);
    } catch (const Error& error) {
      // Every rank has the same error.
      if (error.error_class() != ErrorClass::UnsupportedDatarep) throw;
      hosts = set_hosts_view(host, *file, view);
      return;
    }
    if (std::exchange(file->has_hosts_view, false) && !file->open.has_mode(MPI_MODE_RDONLY) && file->host)
      hosts = MPI_File_sync(file->host->get());
    file->etype = ViewType(etype);
    file->filetype = ViewType(filetype);
  });
  return own != MPI_SUCCESS ? own : raised(*file, hosts);
}

void get_view(ServedFile& file, MPI_Offset* displacement, MPI_Datatype* etype, MPI_Datatype* filetype,
              char* representation) {
  const File::View& view = file.open.described();
  required("disp", displacement) = view.displacement;
  std::memcpy(&required("datarep", representation), view.representation.c_str(),
              view.representation.size() + 1);
  required("filetype", filetype) = MPI_DATATYPE_NULL;
  required("etype", etype) = file.etype.copy(view.etype);
  *filetype = file.filetype.copy(view.filetype);
}

}  // namespace typeflat::pmpi

#include "open_file.hpp"

#include <bit>

#include "decode.hpp"
#include "element_traits.hpp"

namespace typeflat::detail {
namespace {

void require_legal(int amode) {
  const auto has = [amode](int flags) { return (amode & flags) != 0; };
  constexpr int directions = MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY;
  constexpr int options = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN |
                          MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND;
  const auto refuse = [amode](const char* reason) { fail(ErrorClass::Amode, "amode ", amode, reason); };
  if (has(~(directions | options))) refuse(" has unknown bits");
  if (!std::has_single_bit(static_cast<unsigned>(amode & directions)))
    refuse(" needs exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY");
  if (has(MPI_MODE_RDONLY) && has(MPI_MODE_CREATE | MPI_MODE_EXCL))
    refuse(" cannot create a file that is read-only");
  if (has(MPI_MODE_RDWR) && has(MPI_MODE_SEQUENTIAL)) refuse(" cannot both read and write a sequential file");
}

}  // namespace

OpenFile::OpenFile(MPI_Comm comm, const std::string& path, int mode, MPI_Info info)
    : amode(mode), group(comm) {
  Failure failure;
  failure.attempt([&] {
    require_legal(amode);
    if (path.empty() || path.find('\0') != std::string::npos)
      fail(ErrorClass::BadFile, "the path is empty or holds a null character");
    hints_.read(info);
  });
  std::vector<Shared> values = hints_.values();
  values.push_back({"amode", amode});
  group.agree(failure, values);
  surroundings_.amode = amode;
  surroundings_.places_on_node = group.places_on_node();
  open_storage(path, info);
  settings = resolve(hints_, surroundings_);
  transfers = std::make_unique<Transfers>(group, *storage, settings, report);
  must_delete_ = (amode & MPI_MODE_DELETE_ON_CLOSE) != 0 && group.rank() == 0;
}

void OpenFile::open_storage(const std::string& path, MPI_Info info) {
  const int access = amode & (MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY);
  enum Figure : std::uint8_t { NotLocal, CannotMap, Stripe, Size };
  Tally tally;
  // The first rank creates the file, so that MPI_MODE_EXCL and striping hints apply once.
  group.together([&] {
    if (group.rank() != 0) return;
    storage =
        std::make_unique<Storage>(path, access | (amode & (MPI_MODE_CREATE | MPI_MODE_EXCL)), info, report);
    if (!storage->is_local()) tally.highest[Stripe] = storage->stripe();
    tally.highest[Size] = (amode & MPI_MODE_APPEND) != 0 ? storage->size() : 0;
  });
  Failure failure;
  failure.attempt([&] {
    if (!storage) storage = std::make_unique<Storage>(path, access, info, report);
    tally.highest[NotLocal] = storage->is_local() ? 0 : 1;
    tally.highest[CannotMap] = storage->can_map() ? 0 : 1;
  });
  try {
    tally = group.agree(failure, tally);
  } catch (const Error&) {
    // A file that this call created would make the next try fail.
    const bool is_new = (amode & MPI_MODE_CREATE) != 0 && (amode & MPI_MODE_EXCL) != 0;
    if (is_new) {
      if (group.rank() == 0) Failure().attempt([&] { storage->remove(); });
      group.agree({});
    }
    throw;
  }
  surroundings_.is_local = tally.highest[NotLocal] == 0;
  surroundings_.can_map = tally.highest[CannotMap] == 0;
  surroundings_.stripe = tally.highest[Stripe];
  position = tally.highest[Size];
}

OpenFile::~OpenFile() {
  if (must_delete_ && !is_finalized()) Failure().attempt([&] { storage->remove(); });
}

void OpenFile::close() {
  group.together([&] { storage->close(); });
  if ((amode & MPI_MODE_DELETE_ON_CLOSE) == 0) return;
  group.together([&] {
    if (std::exchange(must_delete_, false)) storage->remove();
  });
}

Layout OpenFile::in_file(const AnyType& type, bool external) {
  if (!external) return type.layout();
  if (type.datatype() != nullptr) return flatten(*type.datatype(), Representation::External32);
  Layout layout = type.layout();
  for (const auto& [element, count] : layout.element_types()) {
    if (external_element(element) != element) {
      fail(ErrorClass::Type, "a Layout of ", element.name(),
           " cannot describe an external32 file, where that takes ", int{external_element(element).size},
           " bytes: use a type of that size, or an MPI_Datatype");
    }
  }
  return layout;
}

void OpenFile::adopt_hints(const Hints& hints) {
  if (hints == hints_) return;
  hints_ = hints;
  settings = resolve(hints_, surroundings_);
  transfers->forget_plan();
}

int64_t OpenFile::furthest_offset() const {
  Failure failure;
  Tally tally;
  failure.attempt([&] {
    tally.highest[0] =
        position == 0 ? described.displacement : view.offset_at((position * view.etype_size()) - 1) + 1;
  });
  return group.agree(failure, tally).highest[0];
}

void OpenFile::set_view(int64_t displacement, const AnyType& etype, const AnyType& filetype,
                        std::string_view representation, MPI_Info info) {
  if ((amode & MPI_MODE_SEQUENTIAL) != 0) {
    const int64_t current = furthest_offset();
    if (displacement == MPI_DISPLACEMENT_CURRENT) displacement = current;
  }
  const bool external = representation == "external32";
  File::View new_described{displacement, {}, {}, std::string(representation)};
  std::optional<FileView> new_view;
  Hints hints = hints_;
  Failure failure;
  failure.attempt([&] {
    if (!external && representation != "native" && representation != "internal") {
      fail(ErrorClass::UnsupportedDatarep, "the representation \"", representation,
           "\" is not native, internal or external32");
    }
    new_described.etype = in_file(etype, external);
    new_described.filetype = in_file(filetype, external);
    new_view.emplace(displacement, new_described.etype, new_described.filetype,
                     (amode & MPI_MODE_RDONLY) == 0);
    hints.read(info);
    storage->set_info(info);
  });
  std::vector<Shared> values = hints.values();
  values.insert(values.end(), {{"the etype's extent", new_described.etype.extent()},
                               {"the use of external32", external ? 1 : 0}});
  group.agree(failure, values);
  adopt_hints(hints);
  view = new_view.value_or(view);
  described = std::move(new_described);
  position = 0;
}

void OpenFile::set_info(MPI_Info info) {
  Hints hints = hints_;
  Failure failure;
  failure.attempt([&] {
    hints.read(info);
    storage->set_info(info);
  });
  group.agree(failure, hints.values());
  adopt_hints(hints);
}

MPI_Info OpenFile::get_info() const {
  const auto choice = [](bool enabled) { return enabled ? Hints::Enable : Hints::Disable; };
  const Hints in_force{.cb_nodes = std::ssize(settings.aggregators),
                       .cb_buffer_size = settings.window,
                       .striping_unit = settings.stripe,
                       .ranks_per_node = hints_.ranks_per_node,
                       .exchange = settings.exchange,
                       .map = choice(settings.may_map),
                       .local = choice(settings.is_local),
                       .exclusive = choice(settings.is_exclusive)};
  MPI_Info info = MPI_INFO_NULL;
  check(MPI_Info_create(&info), "MPI_Info_create");
  in_force.write(info);
  return info;
}

void OpenFile::resize(int64_t size, void (Storage::*action)(int64_t)) const {
  Failure failure;
  failure.attempt([&] {
    require_mode(Pack);
    require_seekable("change size");
    if (size < 0) fail(ErrorClass::Arg, "size is negative: ", size);
  });
  group.agree(failure, std::array{Shared{"size", size}});
  group.together([&] {
    if (group.rank() != 0) return;
    if (size > storage->size()) require_within_limit(size, file_size_limit());
    (storage.get()->*action)(size);
  });
}

void OpenFile::sync() const {
  group.together([&] {
    if ((amode & MPI_MODE_RDONLY) == 0) storage->sync();
  });
}

void OpenFile::require_mode(Direction direction) const {
  if (direction == Pack && (amode & MPI_MODE_RDONLY) != 0)
    fail(ErrorClass::ReadOnly, "cannot write: the file is open read-only");
  if (direction == Unpack && (amode & MPI_MODE_WRONLY) != 0)
    fail(ErrorClass::Access, "cannot read: the file is open write-only");
}

void OpenFile::require_seekable(const char* action) const {
  if ((amode & MPI_MODE_SEQUENTIAL) != 0)
    fail(ErrorClass::UnsupportedOperation, "a file opened with MPI_MODE_SEQUENTIAL cannot ", action);
}

}  // namespace typeflat::detail

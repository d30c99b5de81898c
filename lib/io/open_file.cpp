#include "open_file.hpp"

#include <bit>
#include <filesystem>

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

/// In shared memory where all ranks can reach that, and otherwise beside the file.
std::unique_ptr<Rendezvous> rendezvous_for(const std::string& path, int64_t token, const Group& group,
                                           bool is_one_node) {
  if (group.size() == 1) return std::make_unique<Rendezvous>();
  const std::string name = "/.typeflat-" + std::to_string(token);
  if (is_one_node) return rendezvous_in_memory("/dev/shm" + name, group.rank(), group.size());
  std::error_code ignored;
  return rendezvous_in_file(
      std::filesystem::absolute(posix_name(path).value_or(path), ignored).parent_path().string() + name);
}

}  // namespace

OpenFile::OpenFile(MPI_Comm comm, const std::string& path, int mode, MPI_Info info, Strictness strictness)
    : amode(mode), group(comm), strictness_(strictness) {
  Failure failure;
  failure.attempt([&] {
    require_legal(amode);
    if (path.empty() || path.find('\0') != std::string::npos)
      fail(ErrorClass::BadFile, "the path is empty or holds a null character");
  });
  adopt_hints(hints_with(info, failure), failure, std::array{Shared{"amode", amode}});
  surroundings_.amode = amode;
  surroundings_.places_on_node = group.places_on_node();
  open_storage(path, info);
  together_ = std::make_unique<Transfers>(group, *storage, settings_);
  alone_ = std::make_unique<Transfers>(group, *storage, settings_);
  latest_ = alone_.get();
  must_delete_ = (amode & MPI_MODE_DELETE_ON_CLOSE) != 0 && group.rank() == 0;
}

void OpenFile::open_storage(const std::string& path, MPI_Info info) {
  const int access = amode & (MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY);
  const bool may_bypass_host = hints_.local != Hints::Disable;
  enum Figure : std::uint8_t { NotLocal, CannotMap, Stripe, Size, Token };
  Tally tally;
  // The first rank creates the file, so that MPI_MODE_EXCL and striping hints apply once.
  group.together([&] {
    if (group.rank() != 0) return;
    storage = std::make_unique<Storage>(path, access | (amode & (MPI_MODE_CREATE | MPI_MODE_EXCL)), info,
                                        may_bypass_host);
    if (!storage->is_local()) tally.highest[Stripe] = storage->stripe();
    tally.highest[Size] = (amode & MPI_MODE_APPEND) != 0 ? storage->size() : 0;
    if (group.size() > 1) tally.highest[Token] = random_token();
  });
  Failure failure;
  failure.attempt([&] {
    if (!storage) storage = std::make_unique<Storage>(path, access, info, may_bypass_host);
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
  position_ = tally.highest[Size];
  settings_ = resolve(hints_, surroundings_);
  rendezvous = rendezvous_for(path, tally.highest[Token], group, settings_.is_one_node);
  rendezvous->restart(position_);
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

Hints OpenFile::hints_with(MPI_Info info, Failure& failure) const {
  Hints hints = hints_;
  failure.attempt([&] {
    hints.read(info, strictness_ == Strictness::Strict);
    if (storage) storage->set_info(info);
  });
  return hints;
}

unsigned OpenFile::adopt_hints(const Hints& hints, const Failure& failure, std::span<const Shared> others) {
  std::vector<Shared> values = hints.values();
  for (Shared& value : values) value.is_required = strictness_ == Strictness::Strict;
  values.insert(values.begin(), others.begin(), others.end());
  const unsigned differing = group.agree(failure, values);
  if (differing >> others.size() == 0 && hints != hints_) {
    const std::lock_guard guard(alone_mutex_);
    hints_ = hints;
    if (together_) {
      settings_ = resolve(hints_, surroundings_);
      together_->forget_plan();
    }
  }
  return differing & ((1U << others.size()) - 1);
}

int64_t OpenFile::furthest_offset() const {
  Failure failure;
  Tally tally;
  failure.attempt([&] {
    const int64_t shared = rendezvous->furthest_seen();
    tally.highest[0] = std::max(position_ == 0 ? described.displacement : view.offset_at(position_ - 1) + 1,
                                shared == 0 ? 0 : byte_offset(shared));
  });
  return group.agree(failure, tally).highest[0];
}

void OpenFile::set_view(int64_t displacement, const AnyType& etype, const AnyType& filetype,
                        std::string_view representation, MPI_Info info, Failure failure) {
  if ((amode & MPI_MODE_SEQUENTIAL) != 0) {
    const int64_t current = furthest_offset();
    if (displacement == MPI_DISPLACEMENT_CURRENT) displacement = current;
  }
  const bool external = representation == "external32";
  File::View new_described{displacement, {}, {}, std::string(representation)};
  std::optional<FileView> new_view;
  failure.attempt([&] {
    if (!external && representation != "native" && representation != "internal") {
      fail(ErrorClass::UnsupportedDatarep, "the representation \"", representation,
           "\" is not native, internal or external32");
    }
    new_described.etype = in_file(etype, external);
    new_described.filetype = in_file(filetype, external);
    new_view.emplace(displacement, new_described.etype, new_described.filetype,
                     (amode & MPI_MODE_RDONLY) == 0);
  });
  const int64_t etype_extent = strictness_ == Strictness::Strict ? new_described.etype.extent() : 0;
  const bool is_contiguous = new_view && new_view->is_contiguous();
  const unsigned differing = adopt_hints(hints_with(info, failure), failure,
                                         std::array{Shared{"contiguity", is_contiguous ? 1 : 0, false},
                                                    Shared{"the etype's extent", etype_extent},
                                                    Shared{"the use of external32", external ? 1 : 0}});
  view = new_view.value_or(view);
  tiles_ = Pattern(view.all_tiles());
  described = std::move(new_described);
  is_external_ = external;
  are_views_contiguous_ = is_contiguous && differing == 0;
  position_ = 0;
  rendezvous->restart(0);
}

void OpenFile::set_info(MPI_Info info) {
  Failure failure;
  adopt_hints(hints_with(info, failure), failure);
}

void OpenFile::set_atomicity(bool atomic) {
  group.agree({}, std::array{Shared{"the atomicity flag", atomic ? 1 : 0}});
  is_atomic = atomic;
}

MPI_Info OpenFile::get_info() const {
  const auto choice = [](bool enabled) { return enabled ? Hints::Enable : Hints::Disable; };
  const Hints in_force{.cb_nodes = std::ssize(settings_.aggregators),
                       .cb_buffer_size = settings_.window,
                       .striping_unit = settings_.stripe,
                       .ranks_per_node = hints_.ranks_per_node,
                       .exchange = settings_.exchange,
                       .map = choice(settings_.may_map),
                       .local = choice(settings_.is_local),
                       .exclusive = choice(settings_.is_exclusive)};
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

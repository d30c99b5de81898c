#include "open_file.hpp"
#include "typeflat/external32.hpp"

// OpenFile's reads, writes and file pointers.
namespace typeflat::detail {

struct StretchAccess {
  Stretch file;
  TypedBuffer memory;
};
using Prepared = std::variant<StretchAccess, Access>;

int64_t OpenFile::size_in_file(const Layout& type, int64_t count) const {
  return is_external() ? external32_size(type, count) : type.data().checked_size(count);
}

int64_t OpenFile::etypes_in(int64_t size) const {
  if (size % view.etype_size() != 0)
    fail(ErrorClass::Type, "the data's ", size, " bytes are not a whole number of etypes of ",
         view.etype_size());
  return size / view.etype_size();
}

int64_t OpenFile::position_of(int64_t offset) const {
  if (offset < 0) fail(ErrorClass::Arg, "offset is negative: ", offset);
  return multiply(offset, view.etype_size());
}

Access OpenFile::access_for(Direction direction, std::span<const Mapping> mappings) const {
  if (!is_external()) return make_access(direction, mappings);
  return make_external_access(direction, mappings, direction == Unpack ? storage->size() : 0);
}

int64_t OpenFile::run_together(Direction direction, const Transfers::Prepare& prepare) {
  latest_ = together_.get();
  return together_->together(direction, prepare);
}

std::optional<Stretch> OpenFile::stretch_of(int64_t first, int64_t size) const {
  if (is_external() || !tiles_.node() || first > tiles_.node()->size - size) return std::nullopt;
  return Stretch{&tiles_, view.origin(), first, first + size};
}

template <class Prepare>
int64_t OpenFile::run_apart(const Call& call, Prepare prepare) {
  const Direction direction = call.direction;
  // What a read covers can depend on the file's size, so in atomic mode it keeps all writers out from the
  // start.
  const bool locks = is_atomic && (amode & MPI_MODE_RDONLY) == 0;
  const bool locks_first = locks && direction == Unpack;
  int64_t lower = 0;
  int64_t upper = locks_first ? INT64_MAX : 0;
  Prepared prepared;
  Failure failure;
  const auto get_ready = [&] {
    prepared = prepare();
    if (direction == Unpack) return;
    const auto bound = [&](const auto& file) {
      if (file.size() == 0) return;
      lower = file.lower();
      upper = file.upper();
      require_within_limit(upper, file_size_limit());
    };
    std::visit([&](const auto& access) { bound(access.file); }, prepared);
  };
  if (!locks_first) failure.attempt(get_ready);
  const bool is_together = call.scope == Scope::Together;
  // The ranks of an ordered read have just agreed on their arguments.
  if (is_together && (!call.is_ordered() || direction == Pack)) group.agree(failure);
  int64_t moved = 0;
  failure.attempt([&] {
    const std::lock_guard guard(alone_mutex_);
    latest_.store(alone_.get(), std::memory_order_relaxed);
    const auto lock = locks ? rendezvous->lock(direction, lower, upper) : nullptr;
    if (locks_first) get_ready();
    const auto* const direct = std::get_if<StretchAccess>(&prepared);
    moved = direct != nullptr ? alone_->alone(direction, direct->file, direct->memory)
                              : alone_->alone(direction, std::get<Access>(prepared));
  });
  // As on the hosts, a failure of the file itself stays on its rank where no other depends on it.
  const bool stays =
      strictness_ == Strictness::LikeHosts && has_no_exchange() && !call.is_ordered() && !locks_first;
  is_together && !stays ? group.agree(failure) : failure.rethrow();
  return moved;
}

OpenFile::Turn OpenFile::take_turn(Direction direction, const void* buffer, int64_t count,
                                   const AnyType& type, Failure failure) {
  struct Portion {
    int64_t etypes;  ///< Negative after a failure.
    int64_t seen;
  };
  Portion own{-1, rendezvous->furthest_seen()};
  failure.attempt([&] {
    require_mode(direction);
    const Layout layout = type.layout();
    TypedBuffer("buffer", layout, buffer, count);
    own.etypes = etypes_in(size_in_file(layout, count));
  });
  const std::vector<Portion> parts = group.gather(own);
  if (std::ranges::min(parts, {}, &Portion::etypes).etypes < 0) group.agree(failure);
  Turn turn{0, std::ranges::max(parts, {}, &Portion::seen).seen};
  for (int rank = 0; const Portion& part : parts) {
    if (rank++ == group.rank()) turn.offset = turn.end;
    turn.end = add(turn.end, part.etypes);
  }
  return turn;
}

int64_t OpenFile::transfer(const Call& call, const void* buffer, int64_t count, const AnyType& type,
                           const Failure& earlier) {
  const bool is_ordered = call.is_ordered();
  const Turn turn =
      is_ordered ? take_turn(call.direction, buffer, count, type, earlier) : Turn{call.offset, 0};
  int64_t advanced = 0;
  const auto position_for = [&](const Layout& layout, int64_t size) {
    // Open MPI lets a call end inside an etype.
    const bool may_split =
        strictness_ == Strictness::LikeHosts && !host_is_mpich && call.pointer != Pointer::Shared;
    const int64_t etypes = may_split ? 0 : etypes_in(size);
    if (call.pointer == Pointer::Individual) return position_.fetch_add(advanced = size);
    if (call.pointer == Pointer::None || is_ordered) return position_of(turn.offset);
    TypedBuffer("buffer", layout, buffer, count);  // A bad buffer must not move the pointer.
    return position_of(rendezvous->advance(etypes));
  };
  const bool is_apart = call.scope == Scope::Alone || is_atomic || has_no_exchange();
  std::optional<Layout> kept;  // Its plans outlive a datatype that another thread frees.
  const auto prepare = [&]() -> Prepared {
    earlier.rethrow();
    require_mode(call.direction);
    if (call.pointer == Pointer::None) require_seekable("be accessed at an offset");
    const Layout& layout = kept.emplace(type.layout());
    if (strictness_ == Strictness::LikeHosts && call.direction == Unpack && view.tile().size() == 0)
      return Access();
    const int64_t size = size_in_file(layout, count);
    const int64_t first = position_for(layout, size);
    if (const auto stretch = is_apart ? stretch_of(first, size) : std::nullopt)
      return StretchAccess{*stretch, {"buffer", layout, buffer, count}};
    Mapping mapping{layout, buffer, count, view.request(first, size)};
    if (call.direction == Unpack && size > 0 && !mapping.file.node->monotonic) {
      // A read stops at the first byte that the file lacks, although later ones lie lower.
      mapping.file = view.request(first, size_before(mapping.file, storage->size()));
    }
    return access_for(call.direction, {&mapping, 1});
  };
  try {
    const int64_t moved =
        is_apart ? run_apart(call, prepare)
                 : run_together(call.direction, [&prepare] { return std::get<Access>(prepare()); });
    if (is_ordered) rendezvous->restart(turn.end);
    return moved;
  } catch (...) {
    position_ -= advanced;
    throw;
  }
}

template <class Buffer>
int64_t OpenFile::transfer(Direction direction, std::span<const Piece<Buffer>> pieces) {
  std::vector<Layout> requests;  // Alive for the whole call, with the sorted forms that they keep.
  return run_together(direction, [&] {
    require_mode(direction);
    require_seekable("be accessed at an offset");
    std::vector<Mapping> mappings;
    for (const auto& [buffer, count, type, request, offset] : pieces) {
      const LayoutData& where = requests.emplace_back(in_file(request, is_external())).data();
      const Mapping& mapping = mappings.emplace_back(
          Mapping{type.layout(), buffer, count, checked(where.bytes.shifted(offset)), &where});
      const std::size_t index = mappings.size() - 1;
      if (const int64_t size = size_in_file(mapping.type, count); size != where.size)
        fail(ErrorClass::Count, "piece ", index, " has ", size, " bytes of data and a request of ",
             where.size);
      if (mapping.file.lower() < 0)
        fail(ErrorClass::Arg, "piece ", index, " reaches the negative file offset ", mapping.file.lower());
    }
    return access_for(direction, mappings);
  });
}
template int64_t OpenFile::transfer(Direction, std::span<const WritePiece>);
template int64_t OpenFile::transfer(Direction, std::span<const ReadPiece>);

int64_t OpenFile::sought(int64_t current, int64_t offset, int whence) const {
  require_seekable("seek");
  if (whence == MPI_SEEK_CUR) {
    offset = add(offset, current);
  } else if (whence == MPI_SEEK_END) {
    offset = add(offset, divide_up(view.end_position(storage->size()), view.etype_size()));
  } else if (whence != MPI_SEEK_SET) {
    fail(ErrorClass::Arg, "whence is ", whence, ", not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END");
  }
  if (offset < 0) fail(ErrorClass::Arg, "cannot seek to the negative position ", offset);
  return offset;
}

void OpenFile::seek(int64_t offset, int whence) { position_ = position_of(sought(tell(), offset, whence)); }

void OpenFile::seek_shared(int64_t offset, int whence) {
  // The first reduction also waits for every rank's writes, which the end of the file depends on.
  Tally tally;
  tally.highest[0] = rendezvous->furthest_seen();
  const int64_t current = group.agree({}, tally).highest[0];
  Failure failure;
  int64_t target = 0;
  failure.attempt([&] { target = sought(current, offset, whence); });
  group.agree(failure, std::array{Shared{"the position sought", target}});
  rendezvous->restart(target);
}

}  // namespace typeflat::detail

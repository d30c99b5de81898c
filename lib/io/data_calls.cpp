#include "open_file.hpp"
#include "typeflat/external32.hpp"

// OpenFile's reads, writes and seeks: from a call's arguments to an Operation.
namespace typeflat::detail {
namespace {

void require_valid(const Instances& data) { TypedBuffer("buffer", data.type, data.buffer, data.count); }

bool is_contiguous(const Layout& type) {
  const NodePtr& node = type.data().bytes.node;
  return node && node->is_run() && type.size() == type.extent() && type.true_lower_bound() == 0;
}

}  // namespace

int64_t OpenFile::size_in_file(const Layout& type, int64_t count) const {
  return form_ == Form::External32 ? external32_size(type, count) : type.data().checked_size(count);
}

int64_t OpenFile::etypes_in(int64_t size) const {
  if (size % view_.etype_size() != 0)
    fail(ErrorClass::Type, "the data's ", size, " bytes are not a whole number of etypes of ",
         view_.etype_size());
  return size / view_.etype_size();
}

int64_t OpenFile::position_of(int64_t offset) const {
  if (offset < 0) fail(ErrorClass::Arg, "offset is negative: ", offset);
  return multiply(offset, view_.etype_size());
}

OpenFile::Turn OpenFile::take_turn(Flow flow, const void* buffer, int64_t count, const AnyType& type,
                                   Failure failure) {
  struct Portion {
    int64_t etypes;  ///< Negative after a failure.
    Highest counted;
  };
  Portion own{-1, pointers_.counted()};
  failure.attempt([&] {
    require_mode(flow);
    const Instances data{type.layout(), buffer, count};
    require_valid(data);
    own.etypes = etypes_in(size_in_file(data.type, count));
  });
  const std::vector<Portion> portions = group_.gather(own);
  if (std::ranges::min(portions, {}, &Portion::etypes).etypes < 0) group_.agree(failure);
  Turn turn;
  for (const Portion& portion : portions) turn.counted.merge(portion.counted);
  turn.end = pointers_.shared(turn.counted);
  for (int rank = 0; const Portion& portion : portions) {
    if (rank++ == group_.rank()) turn.offset = turn.end;
    turn.end = add(turn.end, portion.etypes);
  }
  return turn;
}

int64_t OpenFile::claim(const Call& call, const Turn& turn, const Instances& data, int64_t size) {
  if (!quirks_.allows_part_of_an_etype || call.pointer == Pointer::Shared) static_cast<void>(etypes_in(size));
  if (call.pointer == Pointer::Individual) return pointers_.individual.fetch_add(size);
  if (call.pointer == Pointer::None) return position_of(call.offset);
  if (call.is_ordered()) return position_of(turn.offset);
  require_valid(data);  // The shared pointer cannot be moved back.
  return position_of(pointers_.advance_shared(etypes_in(size)));
}

bool OpenFile::is_one_pattern(int64_t first, int64_t size) const {
  return tiles_->node() && first <= tiles_->node()->size - size;
}

Request OpenFile::request_at(Flow flow, Instances data, int64_t first, int64_t size) const {
  if (form_ == Form::Native && is_one_pattern(first, size))
    return {Stretch{tiles_.get(), view_.origin(), first, first + size}, std::move(data)};
  std::vector<Mapping> mappings{{std::move(data), view_.request(first, size)}};
  if (flow == Read && size > 0 && !mappings[0].file.node->monotonic) mappings[0].stop_at_end(this->size());
  return {flow, std::move(mappings), form_};
}

Scope OpenFile::scope_of(const Call& call) const {
  const Settings& settings = channel_->settings;
  const bool has_nothing_to_exchange =
      !channel_->has_view_with_gaps && settings.is_local && settings.exchange[call.flow] != Hints::Enable;
  const bool need_not_wait = group_.size() <= quirks_.most_ranks_that_never_wait && !call.is_ordered();
  return has_nothing_to_exchange && need_not_wait ? Scope::Alone : call.scope;
}

bool OpenFile::pointer_stops_at_end(const Call& call, const Layout& type) const {
  const bool stops = call.is_blocking || is_atomic_ ? quirks_.pointer_stops_at_end
                                                    : quirks_.pointer_stops_at_end_without_blocking;
  const bool is_plain = is_contiguous(described_.filetype) && is_contiguous(type);
  return stops && is_plain && call.pointer == Pointer::Individual;
}

Transferred OpenFile::transfer(const Call& call, const void* buffer, int64_t count, const AnyType& type,
                               Failure failure) {
  const Turn turn = call.is_ordered() ? take_turn(call.flow, buffer, count, type, failure) : Turn();
  Instances data;
  int64_t claimed = 0;
  Request request;
  failure.attempt([&] {
    require_mode(call.flow);
    if (call.pointer == Pointer::None) require_seekable("be accessed at an offset");
    if (call.pointer == Pointer::Individual && !quirks_.sequential_files_have_individual_pointers)
      require_seekable("be accessed at the individual pointer");
    data = {type.layout(), buffer, count};
    const int64_t size = size_in_file(data.type, count);
    if (quirks_.reads_empty_views && call.flow == Read && view_.tile().size() == 0) return;
    const int64_t first = claim(call, turn, data, size);
    claimed = size;
    request = request_at(call.flow, data, first, size);
  });

  Transferred done;
  try {
    Operation operation(*channel_, call.flow, scope_of(call), std::move(request), std::move(failure));
    operation.wait();
    done = {operation.report(), operation.moved()};
  } catch (...) {
    if (call.pointer == Pointer::Individual) pointers_.individual -= claimed;
    // The failure may be this rank's alone, and the others have moved on.
    if (call.is_ordered() && !quirks_.is_strict) pointers_.set_shared(turn.counted, turn.end);
    throw;
  }
  if (call.is_ordered()) pointers_.set_shared(turn.counted, turn.end);
  const int64_t unread = claimed - done.bytes_in_file;
  if (unread > 0 && pointer_stops_at_end(call, data.type)) pointers_.individual -= unread;
  return done;
}

template <class Buffer>
IoReport OpenFile::transfer(Flow flow, std::span<const Piece<Buffer>> pieces) {
  Request request;
  Failure failure;
  failure.attempt([&] {
    require_mode(flow);
    require_seekable("be accessed at an offset");
    std::vector<Mapping> mappings;
    for (const auto& [buffer, count, type, selection, offset] : pieces) {
      const std::size_t index = mappings.size();
      const Layout where = in_file(selection);
      Mapping& mapping = mappings.emplace_back(
          Mapping{{type.layout(), buffer, count}, checked(where.data().bytes.shifted(offset))});
      mapping.request = where;
      if (const int64_t size = size_in_file(mapping.data.type, count); size != where.size())
        fail(ErrorClass::Count, "piece ", index, " has ", size, " bytes of data and a request of ",
             where.size());
      if (mapping.file.lower() < 0)
        fail(ErrorClass::Arg, "piece ", index, " reaches the negative file offset ", mapping.file.lower());
      if (flow == Read && form_ == Form::External32) mapping.stop_at_end(size());
    }
    request = Request(flow, std::move(mappings), form_);
  });
  Operation operation(*channel_, flow, Scope::Together, std::move(request), std::move(failure));
  operation.wait();
  return operation.report();
}
template IoReport OpenFile::transfer(Flow, std::span<const WritePiece>);
template IoReport OpenFile::transfer(Flow, std::span<const ReadPiece>);

int64_t OpenFile::sought(int64_t current, int64_t offset, int whence) const {
  require_seekable("seek");
  if (whence == MPI_SEEK_CUR) {
    offset = add(offset, current);
  } else if (whence == MPI_SEEK_END) {
    offset = add(offset, divide_up(view_.end_position(size()), view_.etype_size()));
  } else if (whence != MPI_SEEK_SET) {
    fail(ErrorClass::Arg, "whence is ", whence, ", not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END");
  }
  if (offset < 0) fail(ErrorClass::Arg, "cannot seek to the negative position ", offset);
  return offset;
}

void OpenFile::seek(int64_t offset, int whence) {
  pointers_.individual = position_of(sought(tell(), offset, whence));
}

void OpenFile::seek_shared(int64_t offset, int whence) {
  // The first reduction also waits for every rank's writes, which the end of the file depends on.
  Failure failure;
  failure.attempt([&] { channel_->storage.settle(); });
  const Highest counted = group_.agree(failure, pointers_.counted());
  int64_t target = 0;
  failure.attempt([&] { target = sought(pointers_.shared(counted), offset, whence); });
  group_.agree(failure, Alike(target)).require("the position sought");
  pointers_.set_shared(counted, target);
}

}  // namespace typeflat::detail

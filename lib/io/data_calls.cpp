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

int64_t OpenFile::move_pointer(const Call& call, const Turn& turn, const Instances& data, int64_t size) {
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

OpenFile::Claim OpenFile::claim(const Call& call, const Turn& turn, const void* buffer, int64_t count,
                                const AnyType& type) {
  require_mode(call.flow);
  if (call.pointer == Pointer::None) require_seekable("be accessed at an offset");
  if (call.pointer == Pointer::Individual && !quirks_.sequential_files_have_individual_pointers)
    require_seekable("be accessed at the individual pointer");
  Claim claimed{{type.layout(), buffer, count}};
  const int64_t size = size_in_file(claimed.data.type, count);
  if (quirks_.reads_empty_views && call.flow == Read && view_.tile().size() == 0) return {};
  claimed.first = move_pointer(call, turn, claimed.data, size);
  claimed.size = size;
  return claimed;
}

void OpenFile::take_back(const Call& call, const Turn& turn, const Claim& claim) {
  if (call.pointer == Pointer::Individual) pointers_.individual -= claim.size;
  // The failure may be this rank's alone, and the others have moved on.
  if (call.is_ordered() && !quirks_.is_strict) pointers_.set_shared(turn.counted, turn.end);
}

SortedRequest OpenFile::request_of(Flow flow, const Claim& claim) const {
  const auto& [data, first, size] = claim;
  if (form_ == Form::Native && is_one_pattern(first, size))
    return {Stretch{tiles_.get(), view_.origin(), first, first + size}, data};
  std::vector<Mapping> mappings{{data, view_.request(first, size)}};
  if (flow == Read && size > 0 && !mappings[0].file.node->monotonic) mappings[0].stop_at_end(this->size());
  return {flow, std::move(mappings), form_};
}

Access OpenFile::access_of(Flow flow, const Claim& claim) const {
  Access access{request_of(flow, claim), {}, claim.data.type.data().checked_size(claim.data.count), tiles_};
  const Stretch& file = access.request.file();
  if (file.pattern == tiles_.get()) access.mappings = {{claim.data, file.placed()}};
  return access;
}

Scope OpenFile::scope_of(const Call& call) const {
  const Settings& settings = channel_->settings;
  const bool has_nothing_to_exchange =
      !channel_->has_view_with_gaps && settings.is_local && settings.exchange[call.flow] != Hints::Enable;
  const bool need_not_wait = group_.size() <= quirks_.most_ranks_that_never_wait && !call.is_ordered();
  return has_nothing_to_exchange && need_not_wait ? Scope::Alone : call.scope;
}

bool OpenFile::pointer_stops_at_end(const Call& call, const Layout& type) const {
  const bool host_blocks = call.timing != Timing::Nonblocking || call.scope == Scope::Together || is_atomic_;
  const bool stops =
      host_blocks ? quirks_.pointer_stops_at_end : quirks_.pointer_stops_at_end_without_blocking;
  const bool is_plain = is_contiguous(described_.filetype) && is_contiguous(type);
  return stops && is_plain && call.pointer == Pointer::Individual;
}

Transferred OpenFile::transfer(const Call& call, const void* buffer, int64_t count, const AnyType& type,
                               Failure failure) {
  const Scope scope = scope_of(call);
  const Backlog::Turn collective = scope == Scope::Together ? backlog_->drain() : Backlog::Turn();
  const Turn turn = call.is_ordered() ? take_turn(call.flow, buffer, count, type, failure) : Turn();
  Claim claimed;
  SortedRequest request;
  failure.attempt([&] {
    claimed = claim(call, turn, buffer, count, type);
    request = request_of(call.flow, claimed);
    if (scope == Scope::Alone) backlog_->make_way(call.flow, request.file());
  });

  Operation operation(*channel_, call.flow, request, std::move(failure));
  try {
    operation.run(scope);
  } catch (...) {
    take_back(call, turn, claimed);
    throw;
  }
  if (call.is_ordered()) pointers_.set_shared(turn.counted, turn.end);
  const int64_t unread = claimed.size - operation.moved();
  if (unread > 0 && pointer_stops_at_end(call, claimed.data.type)) pointers_.individual -= unread;
  return {operation.report(), operation.moved()};
}

TaskPtr OpenFile::start(const Call& call, const void* buffer, int64_t count, const AnyType& type,
                        Failure failure) {
  const bool is_split = call.timing == Timing::Split;
  const Scope scope = is_split ? scope_of(call) : call.scope;
  const Backlog::Turn collective = call.is_ordered() ? backlog_->line_up() : Backlog::Turn();
  failure.attempt([&] {
    if (is_split && split_) fail(ErrorClass::File, "a split collective is already active on the file");
  });
  const Turn turn = call.is_ordered() ? take_turn(call.flow, buffer, count, type, failure) : Turn();
  Claim claimed;
  Access access;
  int64_t unread = 0;
  failure.attempt([&] {
    claimed = claim(call, turn, buffer, count, type);
    Access made = access_of(call.flow, claimed);
    const Stretch& file = made.request.file();
    if (call.flow == Write && !file.empty()) require_within_limit(file.upper(), file_size_limit());
    if (call.flow == Read && !file.empty() && pointer_stops_at_end(call, claimed.data.type))
      unread = std::clamp<int64_t>(file.upper() - size(), 0, file.size());
    access = std::move(made);
  });

  auto task = std::make_shared<Task>(call.flow, std::move(access));
  try {
    if (scope == Scope::Together && is_split) {
      task->outcome->failure = std::exchange(failure, {});
      backlog_->begin(task);
    } else if (scope == Scope::Together) {
      backlog_->start_together(task);
    } else {
      task->outcome->fails_for_all = is_split && group_.size() > 1;
      backlog_->start_alone(task);
    }
    failure.rethrow();
    // The other ranks will come to the end of a split collective, and this one must too.
    const bool waits_for_end = is_split && task->outcome->fails_for_all;
    if (task->has_ended() && !waits_for_end) task->wait();
  } catch (...) {
    take_back(call, turn, claimed);
    throw;
  }
  if (call.is_ordered()) pointers_.set_shared(turn.counted, turn.end);
  pointers_.individual -= unread;
  if (is_split) split_ = task;
  return task;
}

Transferred OpenFile::end_split() {
  const TaskPtr task = std::exchange(split_, nullptr);
  Failure failure;
  failure.attempt([&] {
    if (!task) fail(ErrorClass::File, "no split collective is active on the file");
  });
  if (quirks_.is_strict) {
    const Backlog::Turn turn = backlog_->drain();
    failure.attempt([&] {
      task->outcome->fails_for_all = false;
      task->wait();
    });
    group_.agree(failure);
  }
  failure.rethrow();
  task->wait();
  return {task->outcome->report, task->moved};
}

template <class Buffer>
std::vector<Mapping> OpenFile::mappings_of(Flow flow, std::span<const Piece<Buffer>> pieces) const {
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
  return mappings;
}

template <class Buffer>
IoReport OpenFile::transfer(Flow flow, std::span<const Piece<Buffer>> pieces) {
  const Backlog::Turn turn = backlog_->drain();
  SortedRequest request;
  Failure failure;
  failure.attempt([&] { request = SortedRequest(flow, mappings_of(flow, pieces), form_); });
  Operation operation(*channel_, flow, request, std::move(failure));
  operation.run(Scope::Together);
  return operation.report();
}
template IoReport OpenFile::transfer(Flow, std::span<const WritePiece>);
template IoReport OpenFile::transfer(Flow, std::span<const ReadPiece>);

TaskPtr OpenFile::write_behind(std::span<const WritePiece> pieces) {
  Access access;
  Failure failure;
  failure.attempt([&] {
    std::vector<Mapping> mappings = mappings_of(Write, pieces);
    Access made{SortedRequest(Write, mappings, form_), {}, 0, nullptr};
    for (const Mapping& mapping : mappings)
      made.callers_bytes += mapping.data.type.size() * mapping.data.count;
    if (form_ == Form::Native) made.mappings = std::move(mappings);
    if (!made.request.file().empty()) require_within_limit(made.request.file().upper(), file_size_limit());
    access = std::move(made);
  });
  auto task = std::make_shared<Task>(Write, std::move(access));
  task->outcome->failure = std::move(failure);
  backlog_->write_behind(task);
  if (task->has_ended()) task->wait();
  return task;
}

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
  const Backlog::Turn turn = backlog_->drain();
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

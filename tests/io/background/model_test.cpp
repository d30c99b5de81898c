#include <list>

#include "cluster.hpp"
#include "starting.hpp"

// Random programs with several calls outstanding on two files. All ranks draw all ranks' calls, and so know
// what the files must hold. Each draws by itself when and how its calls are completed.
namespace typeflat::test {
namespace {

constexpr Quirks like_ompio{.host = Quirks::Ompio,
                            .is_strict = false,
                            .widest_sieve_together = 4096,
                            .most_ranks_that_never_wait = 2};

/// Bytes that lie in runs of one length, a stride apart.
struct Runs {
  int64_t first = 0;
  int64_t run = 1;
  int64_t stride = 1;

  [[nodiscard]] int64_t offset_at(int64_t position) const {
    return first + (position / run * stride) + (position % run);
  }
  [[nodiscard]] int64_t count_below(int64_t end) const {
    const int64_t span = std::max<int64_t>(end - first, 0);
    return (span / stride * run) + std::min(span % stride, run);
  }
  /// Of positions [begin, begin + size).
  [[nodiscard]] List segments(int64_t begin, int64_t size) const {
    List list;
    for (int64_t position = begin; position < begin + size; position += list.back().length)
      list.push_back({offset_at(position), std::min(run - (position % run), begin + size - position)});
    return list;
  }
};

/// One rank's side of a call, from its start until it has been checked.
struct Pending {
  Flow flow = Write;
  int64_t offset = 0;
  int64_t count = 0;
  int64_t spacing = 1;  ///< Of the bytes in memory.
  List segments;
  Bytes memory;
  Bytes expected;  ///< In memory, after a read.
  int64_t moved = 0;
  TaskPtr task;
  bool borrows_buffer = true;
  bool is_freed = false;  ///< Whether only a sync or close tells that it is done.
};

/// One file. Its life is a row of epochs, in each of which every byte belongs to at most one rank.
class ModelFile {
 public:
  ModelFile(Random& common, Random& own, const Quirks& quirks)
      : common_(common),
        own_(own),
        quirks_(quirks),
        is_large_(common.one_in(8)),
        model_(common.bytes(is_large_ ? 400 * kibi * world_size() : common.between(0, 40 * kibi))) {}

  void step() {
    if (!file_) open();
    if (!is_in_epoch_) begin_epoch();
    const int64_t choice = common_.between(0, 19);
    if (choice < 15) {
      if (is_at_shared_pointer_) return call_at_shared_pointer();
      call_on_own_bytes();
    } else if (choice == 15) {
      end_split();
    } else if (choice == 16 && !is_at_shared_pointer_) {
      skipped_runs_ = common_.between(0, 3);
      set_view();
    } else if (choice == 17) {
      set_size();
    } else {
      end_epoch(common_.pick({End::Sync, End::Sync, End::Close, End::Destructor}));
    }
  }

  /// Tests, waits for, drops or frees one request.
  void complete_one() {
    if (pending_.empty()) return;
    const auto call = std::next(pending_.begin(), own_.between(0, std::ssize(pending_) - 1));
    if (call->is_freed) return;
    const int64_t way = own_.between(0, 5);
    if (way == 0 || (way == 1 && !call->borrows_buffer)) {
      call->is_freed = true;
      call->task.reset();
      return;
    }
    if (way == 1) {
      call->task->await();
      compare_memory(*call);
    } else if (way == 2 || way == 3) {
      if (!call->task->test()) return;
    } else if (way == 4) {
      REQUIRE(comes_to_hold([&] { return call->task->test(); }));
    }
    if (way != 1) wait_for(*call);
    pending_.erase(call);
  }

  void finish() {
    if (file_) end_epoch(common_.pick({End::Close, End::Destructor}));
  }

 private:
  enum class End : std::uint8_t { Sync, Close, Destructor };
  static constexpr std::byte untouched{0xee};

  void open() {
    Info info;
    const auto draw = [&](const char* key, int64_t rarity, const std::string& value) {
      if (common_.one_in(rarity)) info.set(key, value);
    };
    if (!common_.one_in(3)) info.set("typeflat_local", "disable");
    draw("typeflat_ranks_per_node", 2, common_.pick({"1", "2"}));
    draw("typeflat_exchange", 3, common_.pick({"enable", "enable", "disable"}));
    draw("typeflat_behind_budget", 2,
         std::to_string(is_large_ ? 200 * kibi : common_.pick({1, 3000, 60000})));
    draw("cb_buffer_size", 3, std::to_string(is_large_ ? 128 * kibi : 4 * kibi));
    draw("cb_nodes", 4, "1");
    draw("typeflat_exclusive", 4, "enable");
    draw("typeflat_coherent", 8, "disable");
    hints_ = info.text();
    // A Recorder makes believe that writes have settled.
    has_recorder_ = common_.one_in(2) && !is_on_cluster();
    recorder_.file_system = common_.pick({local_disk, coherent_server});
    recorder_.decide_on_any_thread = [this](const FileCall& call) {
      const bool writes = call.kind == FileCall::Writing || call.kind == FileCall::Mapping;
      if (!writes || writes_until_fault_-- != 0) return Outcome::Whole;
      has_failed_ = true;
      return Outcome::Failure;
    };
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    file_ = std::make_unique<OpenFile>(comm, scratch_.path(), MPI_MODE_RDWR, info.get(), quirks_,
                                       has_recorder_ ? recorder_.wrap() : OpenFile::Wrap());
    MPI_Comm_free(&comm);
    // A client may keep what it has cached from one open to the next.
    if (is_on_cluster()) file_->sync();
  }

  void begin_epoch() {
    is_in_epoch_ = true;
    is_at_shared_pointer_ = common_.one_in(6);
    shared_flow_ = common_.pick({Write, Write, Read});
    shared_pointer_ = 0;
    run_ = is_large_ ? common_.pick({1000, 30000, 400000}) : common_.pick({8, 100, 3000});
    slots_ = world_size() + (common_.one_in(4) ? 1 : 0);
    shift_ = common_.between(0, slots_ - 1);
    skipped_runs_ = 0;
    size_ = std::ssize(model_);
    grows_ = common_.one_in(3);
    may_fail_ = has_recorder_ && common_.one_in(2);
    writes_only_together_ = may_fail_ && !is_at_shared_pointer_ && !common_.one_in(3);
    const bool is_victim = common_.between(0, world_size() - 1) == world_rank();
    const int64_t target = common_.between(0, 3);
    writes_until_fault_ = may_fail_ && is_victim ? target : -1;
    file_->set_atomicity(common_.one_in(10));
    set_view();
  }

  [[nodiscard]] Runs bytes_of(int rank) const {
    if (is_at_shared_pointer_) return {0, INT32_MAX, INT32_MAX};
    return {(((rank + shift_) % slots_) + (skipped_runs_ * slots_)) * run_, run_, slots_ * run_};
  }

  void set_view() {
    end_split();
    const Runs runs = bytes_of(world_rank());
    const Layout byte(Basic::Byte);
    file_->set_view(runs.first, byte,
                    is_at_shared_pointer_ ? byte : resized(run_of_bytes(runs.run), 0, runs.stride), "native",
                    MPI_INFO_NULL);
  }

  void set_size() {
    end_split();
    size_ = std::max<int64_t>(std::ssize(model_) + common_.between(-5000, 5000), 0);
    file_->set_size(size_);
    model_.resize(at(size_));
  }

  /// Applies one rank's access to the model.
  Pending play(Flow flow, const Runs& runs, int64_t offset, int64_t count, int64_t seed) {
    Pending call;
    call.flow = flow;
    call.offset = offset;
    call.count = count;
    call.spacing = 1 + (seed % 2);
    call.segments = runs.segments(offset, count);
    call.memory =
        flow == Write ? Random(seed).bytes(count * call.spacing) : Bytes(at(count * call.spacing), untouched);
    if (flow == Write && count > 0)
      model_.resize(std::max(model_.size(), at(runs.offset_at(offset + count - 1) + 1)));
    if (flow == Read) call.expected = call.memory;
    for (const auto [first, length] : call.segments) {
      for (int64_t place = first; place < std::min(first + length, std::ssize(model_)); ++place) {
        const std::size_t index = at(call.moved++ * call.spacing);
        if (flow == Write) model_[at(place)] = call.memory[index];
        if (flow == Read) call.expected[index] = model_[at(place)];
      }
    }
    return call;
  }

  Pending draw_on_own_bytes(Flow flow) {
    // What a read finds at the end of the file must not depend on other ranks' writes.
    const int64_t reach = size_ + (grows_ == (flow == Write) ? 4000 : 0);
    const bool takes_all = common_.one_in(3);
    Pending own;
    for (int rank = 0; rank < world_size(); ++rank) {
      const Runs runs = bytes_of(rank);
      const int64_t all = runs.count_below(reach);
      const int64_t offset = takes_all ? 0 : common_.between(0, all);
      const int64_t count =
          takes_all ? all
                    : common_.between(0, std::min(all - offset, common_.pick<int64_t>({0, 200, all, all})));
      const int64_t seed = common_.between(0, INT32_MAX);
      if (flow == Read && rank != world_rank()) continue;
      Pending call = play(flow, runs, offset, count, seed);
      if (rank == world_rank()) own = std::move(call);
    }
    return own;
  }

  /// Whether every rank hears of the failure of such a write.
  [[nodiscard]] bool fails_everywhere(Scope scope, Timing timing) const {
    return scope == Scope::Together && (quirks_.is_strict || timing != Timing::Blocking);
  }

  void call_on_own_bytes() {
    const Flow flow = common_.pick({Write, Write, Read});
    Scope scope = common_.pick({Scope::Alone, Scope::Together, Scope::Together});
    Timing timing = common_.pick(
        {Timing::Blocking, Timing::Nonblocking, Timing::Nonblocking, Timing::Nonblocking, Timing::Split});
    const bool is_behind = flow == Write && common_.one_in(3);
    if (flow == Write && writes_only_together_ && !fails_everywhere(scope, timing)) timing = Timing::Split;
    if (timing == Timing::Split || is_behind) scope = Scope::Together;
    if (scope == Scope::Together) end_split();
    Pending call = draw_on_own_bytes(flow);
    if (is_behind) return write_behind(std::move(call));
    const Pointer pointer = own_.pick({Pointer::None, Pointer::Individual});
    if (pointer == Pointer::Individual) file_->seek(call.offset, MPI_SEEK_SET);
    const detail::Call kind{flow, scope, pointer, call.offset, timing};
    make(kind, std::move(call));
  }

  void call_at_shared_pointer() {
    const Runs runs = bytes_of(0);
    const bool is_ordered = shared_flow_ == Read || common_.one_in(2);
    const Timing timing = common_.pick({Timing::Blocking, is_ordered ? Timing::Split : Timing::Nonblocking});
    if (is_ordered) end_split();
    int64_t count = 0;
    int64_t seed = 0;
    Pending own;
    // Independent calls come in any order, so all ranks write the same.
    for (int rank = 0; rank < world_size(); ++rank, shared_pointer_ += count) {
      if (is_ordered || rank == 0) {
        count = common_.between(0, 2000);
        seed = common_.between(0, INT32_MAX);
      }
      Pending call = play(shared_flow_, runs, shared_pointer_, count, seed);
      if (rank == world_rank()) own = std::move(call);
    }
    make({shared_flow_, is_ordered ? Scope::Together : Scope::Alone, Pointer::Shared, 0, timing},
         std::move(own));
    if (!is_ordered) MPI_Barrier(MPI_COMM_WORLD);
  }

  /// The type is freed as soon as the call has returned.
  static Datatype memory_type(const Pending& call) {
    Datatype type = HostTypes::owned(MPI_Type_create_resized, MPI_BYTE, MPI_Aint{0}, MPI_Aint{call.spacing});
    HostTypes::committed(type.get());
    return type;
  }

  void make(const detail::Call& kind, Pending call) {
    const Datatype type = memory_type(call);
    succeeds([&] {
      if (kind.timing == Timing::Blocking)
        return compare(call, file_->transfer(kind, call.memory.data(), call.count, type.get()).report.bytes);
      call.task = file_->start(kind, call.memory.data(), call.count, type.get());
      if (kind.timing == Timing::Nonblocking) return pending_.push_back(std::move(call));
      split_ = std::make_unique<Pending>(std::move(call));
    });
  }

  void write_behind(Pending call) {
    const Datatype type = memory_type(call);
    const auto middle = call.segments.begin() + own_.between(0, std::ssize(call.segments));
    const Layout front = from_segments(List(call.segments.begin(), middle));
    const Layout back = from_segments(List(middle, call.segments.end()));
    const std::array pieces{
        WritePiece{call.memory.data() + (front.size() * call.spacing), back.size(), type.get(), back},
        WritePiece{call.memory.data(), front.size(), type.get(), front}};
    if (!succeeds([&] { call.task = file_->write_behind(pieces); })) return;
    std::ranges::fill(call.memory, untouched);
    call.borrows_buffer = false;
    pending_.push_back(std::move(call));
  }

  void end_split() {
    if (!split_) return;
    succeeds([&] { compare(*split_, file_->end_split().report.bytes); });
    split_.reset();
  }

  void wait_for(Pending& call) {
    succeeds([&] {
      call.task->wait();
      compare(call, call.task->outcome->report.bytes);
    });
  }

  /// Spoils the buffer of a write, which must be done with it.
  void compare_memory(Pending& call) {
    if (call.flow == Read && !same(call.memory, call.expected)) wrong_ += " data of a read;";
    std::ranges::fill(call.memory, untouched);
  }
  void compare(Pending& call, int64_t moved) {
    if (moved != call.moved)
      wrong_ += " moved " + std::to_string(moved) + ", not " + std::to_string(call.moved) + ';';
    compare_memory(call);
  }

  template <class Action>
  bool succeeds(Action action) {
    try {
      action();
      return true;
    } catch (const Error& error) {
      INFO(hints_ << error.what());
      REQUIRE(error.error_class() == ErrorClass::NoSpace);
      has_heard_ = true;
      return false;
    }
  }

  void end_epoch(End end) {
    INFO(hints_ << "end " << static_cast<int>(end) << ", runs of " << run_ << ", shared "
                << is_at_shared_pointer_);
    if (end != End::Destructor) end_split();
    // Where a sync waits for nobody, the other ranks hear of a failure when they close.
    const bool closes = end == End::Close || (end == End::Sync && may_fail_ && !quirks_.sync_waits);
    if (end == End::Sync) {
      succeeds([&] { file_->sync(); });
      MPI_Barrier(MPI_COMM_WORLD);
      CHECK_NOTHROW(file_->sync());
    }
    if (closes) succeeds([&] { file_->close(); });
    if (closes || end == End::Destructor) file_.reset();
    const bool has_heard_in_time = has_heard_;
    if (split_) compare_memory(*split_);
    split_.reset();
    for (Pending& call : std::exchange(pending_, {})) {
      if (call.is_freed) {
        compare_memory(call);
      } else {
        wait_for(call);
      }
    }

    const Bytes contents = scratch_.contents();
    const bool has_failed = has_failed_.exchange(false);
    const bool has_any_failed = sum_over_ranks(has_failed ? 1 : 0) > 0;
    const bool must_hear = has_failed || (has_any_failed && writes_only_together_);
    if (must_hear && end != End::Destructor) CHECK(has_heard_in_time);
    if (!has_any_failed) {
      CHECK(!has_heard_);
      CHECK(wrong_ == std::string());
      CHECK(contents.size() == model_.size());
      CHECK(same(contents, model_));
    }
    model_ = contents;
    wrong_.clear();
    has_heard_ = is_in_epoch_ = false;
    writes_until_fault_ = -1;
  }

  Random& common_;
  Random& own_;
  const Quirks& quirks_;
  const bool is_large_;
  Bytes model_;
  ScratchFile scratch_{model_};
  std::string hints_;

  bool is_in_epoch_ = false;
  bool is_at_shared_pointer_ = false;
  Flow shared_flow_ = Write;
  int64_t shared_pointer_ = 0;
  /// Runs are dealt out to this many slots in turn, and a rank's slot is its number plus the shift.
  int64_t run_ = 1;
  int64_t slots_ = 1;
  int64_t shift_ = 0;
  int64_t skipped_runs_ = 0;
  int64_t size_ = 0;  ///< That all ranks know the file to have.
  bool grows_ = false;

  bool has_recorder_ = false;
  bool may_fail_ = false;
  bool writes_only_together_ = false;
  std::atomic<int64_t> writes_until_fault_ = -1;
  std::atomic<bool> has_failed_ = false;
  bool has_heard_ = false;
  std::string wrong_;  ///< Which only a failure excuses.

  std::list<Pending> pending_;
  std::unique_ptr<Pending> split_;
  Recorder recorder_;
  std::unique_ptr<OpenFile> file_;
};

TEST_CASE("outstanding calls of every kind, completed in any order, match a model",
          "[model][cluster][threads]") {
  const std::array hosts{like_file, like_romio, like_file, like_ompio};
  for (const int64_t seed : seeds(4)) {
    INFO("seed " << seed << " on rank " << world_rank());
    Random common((seed * 8) + world_size());
    Random own((seed * 64) + world_rank() + 1);
    const Quirks& quirks = hosts[at(seed) % hosts.size()];
    std::array<ModelFile, 2> files{{{common, own, quirks}, {common, own, quirks}}};
    for (int step = 0; step < 80; ++step) {
      INFO("step " << step);
      files[at(common.between(0, 1))].step();
      // A rank that waits while the others are elsewhere loses its patience, which takes time.
      const bool do_all_complete = common.one_in(6);
      for (int64_t i = do_all_complete || own.one_in(20) ? own.between(1, 3) : 0; i > 0; --i)
        files[at(own.between(0, 1))].complete_one();
      if (own.one_in(30)) std::this_thread::sleep_for(milliseconds(own.pick({1, 3, 25})));
    }
    for (ModelFile& file : files) file.finish();
  }
}

}  // namespace
}  // namespace typeflat::test

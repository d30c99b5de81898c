#include <bit>
#include <filesystem>

#include "driver/host_file.hpp"
#include "neighbourhood.hpp"
#include "open_file.hpp"

// OpenFile's lifetime.
namespace typeflat::detail {
namespace {

constexpr int accesses = MPI_MODE_RDONLY | MPI_MODE_RDWR | MPI_MODE_WRONLY;

void require_legal(int amode) {
  const auto has = [amode](int flags) { return (amode & flags) != 0; };
  constexpr int options = MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_UNIQUE_OPEN |
                          MPI_MODE_SEQUENTIAL | MPI_MODE_APPEND;
  const auto refuse = [amode](const char* reason) { fail(ErrorClass::Amode, "amode ", amode, reason); };
  if (has(~(accesses | options))) refuse(" has unknown bits");
  if (!std::has_single_bit(static_cast<unsigned>(amode & accesses)))
    refuse(" needs exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY");
  if (has(MPI_MODE_RDONLY) && has(MPI_MODE_CREATE | MPI_MODE_EXCL))
    refuse(" cannot create a file that is read-only");
  if (has(MPI_MODE_RDWR) && has(MPI_MODE_SEQUENTIAL)) refuse(" cannot both read and write a sequential file");
}

/// What the ranks that have opened the file know of it.
struct Findings {
  All is_local;
  All is_coherent;
  All is_tmpfs;
  All is_readable;
  Any caches_reads;
  Any settles_each_call;
  All can_refer;
  Highest stripe{0};
  Highest targets{0};
  auto fields() {
    return std::tie(is_local, is_coherent, is_tmpfs, is_readable, caches_reads, settles_each_call, can_refer,
                    stripe, targets);
  }

  static Findings of(const Driver& driver) {
    const FileSystem system = driver.file_system();
    return {{system.is_local},
            {system.is_coherent},
            {system.is_tmpfs},
            {driver.is_readable()},
            {system.caches_reads},
            {system.settles_each_call},
            {driver.referral().process != 0},
            {system.stripe},
            {system.targets}};
  }
};

struct Opening {
  Alike amode;
  Alike hints;
  Alike path;
  Findings findings;
  Highest first_position{0};
  CounterPlace counter;
  Any has_threads;
  All all_have_threads;
  All want_sums{OpenFile::wants_sums};
  auto fields() {
    return std::tie(amode, hints, path, findings, first_position, counter, has_threads, all_have_threads,
                    want_sums);
  }
};

std::string absolute_name(const std::string& path) {
  const std::string name = posix_name(path).value_or(path);
  std::error_code error;
  const std::string absolute = std::filesystem::absolute(name, error);
  return error ? name : absolute;
}

bool may_be_striped(const std::string& name) {
  const std::filesystem::path folder = std::filesystem::path(name).parent_path();
  return !is_on_local_disk(folder.empty() ? "." : folder.c_str());
}

}  // namespace

std::unique_ptr<Driver> OpenFile::open_driver(const std::string& path, MPI_Info info) const {
  if (path.empty() || path.find('\0') != std::string::npos)
    fail(ErrorClass::BadFile, "the path is empty or holds a null character");
  int mode = amode() & (accesses | (group_.is_root() ? MPI_MODE_CREATE | MPI_MODE_EXCL : 0));
  const std::optional<std::string> name = posix_name(path);
  if (!name && quirks_.host != Quirks::None) fail(ErrorClass::BadFile, "\"", path, "\" is no POSIX path");
  if (!name) return open_through_host(path, mode, HostHints(path, info).get());
  if ((mode & MPI_MODE_CREATE) != 0 && hints_.shapes_new_files != 0 && may_be_striped(*name)) {
    check(HostFile(private_self(), path, mode, HostHints(path, info).get()).close(), "MPI_File_close");
    mode &= ~MPI_MODE_EXCL;
  }
  const bool may_remove = group_.is_root() && has_mode(MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_EXCL);
  return open_descriptor(*name, mode, may_remove);
}

void OpenFile::use(std::unique_ptr<Driver> driver, const Wrap& wrap) {
  channel_ = std::make_unique<Channel>(group_, quirks_, wrap ? wrap(std::move(driver)) : std::move(driver));
}

OpenFile::OpenFile(MPI_Comm comm, const std::string& path, int amode, MPI_Info info, const Quirks& quirks,
                   const Wrap& wrap)
    : quirks_(quirks), shared_group_(std::make_shared<Group>(comm)) {
  Neighbourhood neighbourhood = Neighbourhood::of(comm, group_);
  surroundings_.amode = amode;
  const Topology& topology = *neighbourhood.topology;
  const bool may_be_lazy =
      neighbourhood.sees_first_of_node && topology.nodes() > 1 && topology.nodes() < topology.ranks();
  const bool opens_now =
      !may_be_lazy || topology.rank_at(topology.node_of(group_.rank()), 0) == group_.rank();
  const auto open_own = [&] {
    use(open_driver(path, info), wrap);
    return Findings::of(channel_->storage.driver());
  };
  // The first rank creates the file, so that MPI_MODE_EXCL and striping hints apply once.
  const bool takes_turns = has_mode(MPI_MODE_CREATE);
  Opening opening;
  std::string name;
  Failure failure;
  failure.attempt([&] {
    require_legal(amode);
    hints_ = Hints::at_open(path, info, quirks_);
    opening.has_threads.value = opening.all_have_threads.value = has_concurrent_threads();
    opening.amode = Alike(amode);
    opening.hints = hints_.fingerprint();
    if (may_be_lazy) name = absolute_name(path);
    opening.path = Alike(static_cast<int64_t>(std::hash<std::string>()(name)));
    if (group_.is_root() || (opens_now && !takes_turns)) opening.findings = open_own();
    if (!group_.is_root()) return;
    if (has_mode(MPI_MODE_APPEND)) opening.first_position.value = channel_->storage.size();
    opening.counter = CounterPlace::choose(group_, neighbourhood.counters.get());
  });
  try {
    opening = group_.agree(failure, opening);
    if (opening.hints.differs()) hints_.reconcile(group_, Hints(), quirks_);
    opening.amode.require("amode");
    if (takes_turns) {
      failure.attempt([&] {
        if (opens_now && !group_.is_root()) merge_into(opening.findings, open_own());
      });
      opening.findings = group_.agree(failure, opening.findings);
    }
    // Hosts let ranks that give different names each have their own file.
    has_lazy_ranks_ = may_be_lazy && opening.findings.can_refer.value && !opening.path.differs();
    if (has_lazy_ranks_) {
      Referral referral = opens_now ? channel_->storage.driver().referral() : Referral();
      share_in_node(group_, topology, std::as_writable_bytes(std::span(&referral, 1)));
      if (!opens_now) use(open_lazily(referral, name, amode & accesses), wrap);
    } else if (may_be_lazy) {
      group_.together([&] {
        if (!opens_now) open_own();
      });
    }
  } catch (const Error&) {
    // A file that this call created would make the next try fail.
    const bool is_new = group_.is_root() && channel_ && takes_turns && has_mode(MPI_MODE_EXCL);
    if (is_new) Failure().attempt([&] { channel_->storage.driver().remove(); });
    group_.agree({});
    throw;
  }

  const Findings& found = opening.findings;
  surroundings_.file_system = {.is_local = found.is_local.value,
                               .is_coherent = found.is_coherent.value,
                               .caches_reads = found.caches_reads.value,
                               .settles_each_call = found.settles_each_call.value,
                               .is_tmpfs = found.is_tmpfs.value,
                               .stripe = found.stripe.value,
                               .targets = found.targets.value};
  surroundings_.is_readable = found.is_readable.value;
  surroundings_.has_threads = opening.has_threads.value;
  do_all_want_sums_ = opening.want_sums.value;
  surroundings_.topology = std::move(neighbourhood.topology);
  channel_->settings = resolve(hints_, quirks_, surroundings_);
  const bool is_read_only_on_nfs = found.settles_each_call.value && has_mode(MPI_MODE_RDONLY);
  if (quirks_.host != Quirks::None && is_read_only_on_nfs && opening.counter.token.value >= 0)
    fail(ErrorClass::UnsupportedOperation, "only the host can keep this file's shared pointer");
  backlog_ = std::make_shared<Backlog>(*channel_, shared_group_, opening.all_have_threads.value);
  pointers_.count_with(make_counter(opening.counter, group_, std::move(neighbourhood.counters),
                                    channel_->storage.driver(), surroundings_.file_system,
                                    !has_mode(MPI_MODE_RDONLY)));
  pointers_.individual = opening.first_position.value;
  pointers_.set_shared(pointers_.counted(), opening.first_position.value);
  must_delete_ = has_mode(MPI_MODE_DELETE_ON_CLOSE) && group_.is_root();
}

OpenFile::~OpenFile() {
  backlog_.reset();
  if (must_delete_ && !is_finalized()) Failure().attempt([&] { channel_->storage.driver().remove(); });
  if (!pointers_.lives_in_file()) return;
  // Other ranks may still move the shared pointer, which this one's locks may hold.
  Failure().attempt([&] {
    channel_->locks.withdraw();
    channel_->storage.settle();
    static std::mutex mutex;
    static auto& kept = *new std::vector<std::pair<std::unique_ptr<Channel>, std::unique_ptr<Counter>>>();
    const std::lock_guard guard(mutex);
    kept.emplace_back(std::move(channel_), pointers_.count_with(nullptr));
  });
}

void OpenFile::close() {
  static_cast<void>(backlog_->drain());
  backlog_->leave();
  // A rank that has yet to open the file needs the descriptor of its node's first.
  if (has_lazy_ranks_) group_.agree({});
  Storage& storage = channel_->storage;
  const auto close_own = [&] {
    channel_->locks.leave_to_close();
    pointers_.count_with(nullptr);
    storage.driver().close();
  };
  const bool closes_last = pointers_.lives_in_file();
  const auto close_or_settle = [&] {
    Failure late = backlog_->take_failure(Scope::Together);
    late.attempt_anyway([&] {
      if (closes_last) return storage.settle();
      close_own();
    });
    late.rethrow();
  };
  Failure failure;
  failure.attempt([&] { group_.together(close_or_settle); });
  if (closes_last) failure.attempt_anyway(close_own);
  if (has_mode(MPI_MODE_DELETE_ON_CLOSE)) {
    failure.attempt_anyway([&] {
      group_.together([&] {
        if (std::exchange(must_delete_, false)) storage.driver().remove();
      });
    });
  }
  failure.rethrow();
}

std::string OpenFile::hand_over() {
  const Backlog::Turn turn = backlog_->drain();
  std::string path;
  Failure failure;
  failure.attempt([&] {
    channel_->locks.withdraw();
    channel_->storage.settle();
    channel_->storage.distrust_cache();
    path = channel_->storage.driver().current_path();
  });
  const Highest counted = group_.agree(failure, pointers_.counted());
  pointers_.set_shared(counted, pointers_.shared(counted));
  return path;
}

}  // namespace typeflat::detail

#include <bit>
#include <filesystem>

#include "driver/host_file.hpp"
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
  Highest stripe{0};
  auto fields() {
    return std::tie(is_local, is_coherent, is_tmpfs, is_readable, caches_reads, settles_each_call, stripe);
  }

  static Findings of(const Driver& driver) {
    const FileSystem system = driver.file_system();
    return {{system.is_local},     {system.is_coherent},       {system.is_tmpfs}, {driver.is_readable()},
            {system.caches_reads}, {system.settles_each_call}, {system.stripe}};
  }
};

struct Opening {
  Alike amode;
  Alike hints;
  Findings findings;
  Highest first_position{0};
  CounterPlace counter;
  Any has_threads;
  auto fields() { return std::tie(amode, hints, findings, first_position, counter, has_threads); }
};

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
  if (!name) return open_through_host(path, mode, info);
  if ((mode & MPI_MODE_CREATE) != 0 && hints_.shapes_new_files != 0 && may_be_striped(*name)) {
    check(HostFile(private_self(), path, mode, info).close(), "MPI_File_close");
    mode &= ~MPI_MODE_EXCL;
  }
  const bool may_remove = group_.is_root() && has_mode(MPI_MODE_DELETE_ON_CLOSE | MPI_MODE_EXCL);
  return open_descriptor(*name, mode, may_remove);
}

OpenFile::OpenFile(MPI_Comm comm, const std::string& path, int amode, MPI_Info info, const Quirks& quirks,
                   const Wrap& wrap)
    : quirks_(quirks), group_(comm) {
  Neighbourhood neighbourhood = Neighbourhood::of(comm, group_);
  surroundings_.amode = amode;
  const auto open_own = [&] {
    std::unique_ptr<Driver> driver = open_driver(path, info);
    if (wrap) driver = wrap(std::move(driver));
    channel_ = std::make_unique<Channel>(group_, quirks_, std::move(driver));
    return Findings::of(channel_->storage.driver());
  };
  // The first rank creates the file, so that MPI_MODE_EXCL and striping hints apply once.
  const bool takes_turns = has_mode(MPI_MODE_CREATE);
  Opening opening;
  Failure failure;
  failure.attempt([&] {
    require_legal(amode);
    hints_ = Hints::initial(quirks_);
    hints_.read(info, quirks_);
    opening.has_threads.value = has_concurrent_threads();
    opening.amode = Alike(amode);
    opening.hints = hints_.fingerprint();
    if (group_.is_root() || !takes_turns) opening.findings = open_own();
    if (!group_.is_root()) return;
    if (has_mode(MPI_MODE_APPEND)) opening.first_position.value = size();
    if (quirks_.has_shared_pointer)
      opening.counter = CounterPlace::choose(group_, neighbourhood.counters.get());
  });
  try {
    opening = group_.agree(failure, opening);
    if (opening.hints.differs()) hints_.reconcile(group_, Hints(), quirks_);
    opening.amode.require("amode");
    if (takes_turns) {
      failure.attempt([&] {
        if (!group_.is_root()) merge_into(opening.findings, open_own());
      });
      opening.findings = group_.agree(failure, opening.findings);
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
                               .stripe = found.stripe.value};
  surroundings_.is_readable = found.is_readable.value;
  surroundings_.has_threads = opening.has_threads.value;
  surroundings_.topology = std::move(neighbourhood.topology);
  channel_->settings = resolve(hints_, quirks_, surroundings_);
  if (quirks_.has_shared_pointer) {
    pointers_.count_with(make_counter(opening.counter, group_, std::move(neighbourhood.counters),
                                      channel_->storage.driver(), surroundings_.file_system,
                                      !has_mode(MPI_MODE_RDONLY)));
  }
  pointers_.individual = opening.first_position.value;
  pointers_.set_shared(pointers_.counted(), opening.first_position.value);
  must_delete_ = has_mode(MPI_MODE_DELETE_ON_CLOSE) && group_.is_root();
}

OpenFile::~OpenFile() {
  if (must_delete_ && !is_finalized()) Failure().attempt([&] { channel_->storage.driver().remove(); });
}

void OpenFile::close() {
  Storage& storage = channel_->storage;
  const auto close_own = [&] {
    channel_->locks.leave_to_close();
    pointers_.count_with(nullptr);
    storage.driver().close();
  };
  const bool closes_last = pointers_.lives_in_file();
  const auto close_or_settle = [&] {
    if (closes_last) return storage.settle();
    close_own();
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

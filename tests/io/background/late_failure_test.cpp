#include "dying_server.hpp"
#include "starting.hpp"

namespace typeflat::test {
namespace {

/// A file whose last rank fails in all file calls of one kind.
class FailingFile {
 public:
  FailingFile(const FileSystem& file_system, const Quirks& quirks, const Interleave& part,
              FileCall::Kind failing)
      : scratch_(part.whole()), recorder_{file_system} {
    recorder_.decide_on_any_thread = [this, failing, is_victim = is_victim()](const FileCall& call) {
      return is_victim && is_failing && call.kind == failing ? Outcome::Failure : Outcome::Whole;
    };
    // Every rank then does file calls, whichever way the data goes.
    const Info info{{"typeflat_exchange", part.runs > 1 ? "enable" : "disable"},
                    {"typeflat_behind_budget", std::to_string(3 * part.run * part.runs)},
                    {"typeflat_map", "disable"}};
    file_ = std::make_unique<OpenFile>(MPI_COMM_WORLD, scratch_.path(), MPI_MODE_RDWR, info.get(), quirks,
                                       recorder_.wrap());
    set_strided_view(*file_, part.run, part.stride());
  }
  OpenFile& operator*() { return *file_; }
  OpenFile* operator->() { return file_.get(); }
  static bool is_victim() { return world_rank() == world_size() - 1; }

  std::atomic<bool> is_failing = true;

 private:
  ScratchFile scratch_;
  Recorder recorder_;
  std::unique_ptr<OpenFile> file_;
};

template <class Action>
bool meets_failure(Action action) {
  try {
    action();
    return false;
  } catch (const Error& error) {
    INFO(error.what());
    CHECK(error.error_class() == ErrorClass::NoSpace);
    return true;
  }
}

constexpr Interleave exchanged{kibi, 300};
constexpr Interleave apart{300 * kibi, 1};

TEST_CASE("every rank of a collective hears of a late failure, and only once", "[threads]") {
  const bool is_strict = GENERATE(true, false);
  const bool is_local = GENERATE(true, false);
  const Interleave part = GENERATE(exchanged, apart);
  const std::string kind = GENERATE("iwrite_all", "iread_all", "write_begin", "read_begin", "write_behind");
  const bool is_split = kind.ends_with("begin");
  const Flow flow = kind.find("write") != std::string::npos ? Write : Read;
  // A rank that has lost its patience fails alone, and may then fail again as the others' aggregator.
  const bool may_fail_twice = part.runs > 1 && (kind.starts_with('i') || flow == Read);
  Bytes data = part.own();
  for (const bool waits : {true, false}) {
    if (is_split && !waits) continue;
    INFO(kind << ", strict " << is_strict << ", local " << is_local << ", runs " << part.runs << ", waits "
              << waits << ", rank " << world_rank());
    FailingFile file(is_local ? local_disk : coherent_server, is_strict ? like_file : like_romio, part,
                     flow == Write ? FileCall::Writing : FileCall::Reading);
    const bool has_heard_early = meets_failure([&] {
      const TaskPtr task = kind == "write_behind"
                               ? write_bytes_behind(*file, data, part.request(), part.first())
                               : start_bytes(*file, flow, Scope::Together,
                                             is_split ? Timing::Split : Timing::Nonblocking, data);
      if (is_split) file->end_split();
      if (waits) task->wait();
    });
    if (waits && FailingFile::is_victim()) CHECK(has_heard_early);
    if (is_split && is_strict) CHECK(has_heard_early);
    const bool have_all_heard = sum_over_ranks(has_heard_early ? 1 : 0) == world_size();
    const bool has_heard_in_sync = meets_failure([&] { file->sync(); });
    if (is_strict && !(have_all_heard && may_fail_twice)) CHECK(has_heard_in_sync == !have_all_heard);
    if (!is_strict && has_heard_early) CHECK(!has_heard_in_sync);
    CHECK_NOTHROW(file->sync());
    const bool have_all_by_now = sum_over_ranks(has_heard_early || has_heard_in_sync ? 1 : 0) == world_size();
    const bool has_heard_in_close = meets_failure([&] { file->close(); });
    if (is_strict || !(have_all_by_now && may_fail_twice)) CHECK(has_heard_in_close == !have_all_by_now);
  }
}

TEST_CASE("an independent call's late failure is told by its wait, or else by close") {
  const bool waits = GENERATE(true, false);
  FailingFile file(coherent_server, like_file, apart, FileCall::Writing);
  Bytes data = apart.own();
  const TaskPtr task = start_bytes(*file, Write, Scope::Alone, Timing::Nonblocking, data);
  if (waits) {
    CHECK(meets_failure([&] { task->wait(); }) == FailingFile::is_victim());
    CHECK_NOTHROW(file->close());
  } else {
    CHECK(task->conclude().error().has_value() == FailingFile::is_victim());
    CHECK_ERROR(file->close(), NoSpace, injected_cause);
  }
}

TEST_CASE("a rank that cannot tell whether its write is done does not read") {
  FailingFile file(coherent_server, like_file, exchanged, FileCall::LockQuery);
  file.is_failing = false;
  Bytes data = exchanged.own();
  write_bytes_behind(*file, data, exchanged.request(), exchanged.first());
  file.is_failing = true;
  CHECK(meets_failure([&] { move_bytes(*file, Read, Scope::Alone, 0, data); }) == FailingFile::is_victim());
  meets_failure([&] { file->close(); });
}

TEST_CASE("writes behind that a dead server never got are an error by close", "[.server]") {
  const ScratchFile scratch;
  File file(MPI_COMM_WORLD, scratch.path(), MPI_MODE_WRONLY);
  const Bytes data = exchanged.own();
  bool has_failed = false;
  const auto succeeds = [&](const std::function<void()>& action) {
    try {
      action();
    } catch (const Error&) {
      has_failed = true;
    }
    return !has_failed;
  };
  const auto write = [&] {
    file.write_behind({{data.data(), std::ssize(data), MPI_BYTE, exchanged.request(), exchanged.first()}});
  };
  kill_server_during([&] { return succeeds(write); });
  succeeds(write);
  CHECK(!succeeds([&] { file.close(); }));
}

}  // namespace
}  // namespace typeflat::test

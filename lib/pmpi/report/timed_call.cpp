#include "timed_call.hpp"

#include <mutex>
#include <unordered_map>

#include "ranks.hpp"

namespace typeflat::pmpi {
namespace {

struct Ledger {
  std::mutex mutex;
  Accounts accounts;
  std::unordered_map<MPI_File, std::shared_ptr<Opened>> open_files;

  [[nodiscard]] std::shared_ptr<Opened> find(MPI_File handle) const {
    const auto found = open_files.find(handle);
    return found != open_files.end() ? found->second : nullptr;
  }
};

Ledger& ledger() {
  // Never destroyed: files may be closed from handlers that run at exit.
  static auto& kept = *new Ledger();
  return kept;
}

/// The innermost on this thread.
thread_local TimedCall* running_call = nullptr;

}  // namespace

bool TimedCall::suits(std::string_view function) {
  const auto is_among = [&](auto... starts) { return (function.starts_with(starts) || ...); };
  return is_among("MPI_File_", "MPI_Wait", "MPI_Test", "MPI_Request_") &&
         !is_among("MPI_File_c2f", "MPI_File_toint");
}

TimedCall::TimedCall(const char* function) : function_(function), outer_(std::exchange(running_call, this)) {}

TimedCall::~TimedCall() {
  running_call = outer_;
  if (!opened_ || outer_ != nullptr) return;
  const std::lock_guard guard(ledger().mutex);
  Sum& sum = opened_->account->calls[function_];
  const double taken = seconds();
  sum.merge({1, 0, taken});
  if (started_) started_->seconds = taken;
}

void TimedCall::before(MPI_File handle) {
  const std::lock_guard guard(ledger().mutex);
  opened_ = ledger().find(handle);
}

void TimedCall::before(MPI_File* handle) {
  if (function_ != "MPI_File_close" || handle == nullptr) return;
  closing_ = *handle;
  before(closing_);
}

void TimedCall::before(const char* text) {
  if (function_ != "MPI_File_open" && function_ != "MPI_File_delete") return;
  if (text == nullptr || outer_ != nullptr) return;
  const std::lock_guard guard(ledger().mutex);
  opened_ = std::make_shared<Opened>();
  opened_->account = &ledger().accounts.file(text);
}

void TimedCall::after(MPI_File* handle) {
  if (!opened_) return;
  const std::lock_guard guard(ledger().mutex);
  if (has_opened_) ledger().open_files[*handle] = opened_;
  // Another thread may have been given the same handle by now.
  const bool has_closed = closing_ != MPI_FILE_NULL && *handle == MPI_FILE_NULL;
  if (has_closed && ledger().find(closing_) == opened_) ledger().open_files.erase(closing_);
}

void note_open(MPI_Comm comm, bool are_all_summed, const char* reason_for_host) {
  if (are_all_summed) join_circle(comm);
  if (running_call == nullptr || !running_call->opened_) return;
  running_call->has_opened_ = true;
  running_call->opened_->reason_for_host = reason_for_host;
}

void note_hosts_transfer(bool is_for_view, int64_t bytes) {
  TimedCall* const call = running_call;
  if (call == nullptr || !call->opened_ || call->outer_ != nullptr) return;
  const std::lock_guard guard(ledger().mutex);
  const Opened& opened = *call->opened_;
  opened.account->calls[call->function_].bytes += bytes;
  ByName<Sum>& reasons =
      opened.account
          ->paths[is_for_view ? converted_by_host : "host: I/O on a file that typeflat did not open"];
  reasons[opened.reason_for_host].merge({1, bytes, call->seconds()});
}

std::shared_ptr<Started> note_start(const OpenFile& file, const Call& call) {
  TimedCall* const timed = running_call;
  if (timed == nullptr || !timed->opened_) return nullptr;
  const Hints& hints = file.hints();
  const bool forbids_rewriting = hints.exclusive == Hints::Disable || hints.romio_ds_write == Hints::Disable;
  timed->started_ = std::make_shared<Started>(
      Started{timed->opened_, timed->function_, call, file.settings(), forbids_rewriting});
  return timed->started_;
}

void note_end(Started& started, const Transferred& done) {
  const std::lock_guard guard(ledger().mutex);
  if (TimedCall* const timed = running_call) {
    const double now = timed->seconds();
    const double taken = now - std::exchange(timed->seconds_noted_, now);
    started.seconds += taken;
    const bool is_wait = !timed->opened_ && timed->outer_ == nullptr;
    if (is_wait) started.opened->account->calls[timed->function_].merge({1, 0, taken});
  }
  enter_transfer(started, done);
}

Accounts own_accounts() {
  const std::lock_guard guard(ledger().mutex);
  return ledger().accounts;
}

}  // namespace typeflat::pmpi

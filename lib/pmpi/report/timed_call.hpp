#pragma once

#include <mpi.h>

#include <chrono>
#include <memory>

#include "transfers.hpp"

// How the program's calls get into the accounts. None of this runs unless a report was asked for.
namespace typeflat::pmpi {

/// Charges the time of its scope to the file that the call turns out to be about. A call that the host or an
/// error handler makes meanwhile is a part of it.
class TimedCall {
 public:
  static bool suits(std::string_view function);

  explicit TimedCall(const char* function);
  TimedCall(const TimedCall&) = delete;
  TimedCall& operator=(const TimedCall&) = delete;
  ~TimedCall();

  /// Each is shown every argument of the call, and looks for the file among them.
  void before(MPI_File handle);
  void before(MPI_File* handle);
  void before(const char* text);
  void before(auto /*other*/) {}
  void after(MPI_File* handle);
  void after(auto /*other*/) {}

 private:
  using Clock = std::chrono::steady_clock;
  friend void note_open(MPI_Comm, bool, const char*);
  friend void note_hosts_transfer(bool, int64_t);
  friend std::shared_ptr<Started> note_start(const OpenFile&, const Call&);
  friend void note_end(Started&, const Transferred&);

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  Clock::time_point start_ = Clock::now();
  std::string_view function_;
  TimedCall* outer_;
  std::shared_ptr<Opened> opened_;
  MPI_File closing_ = MPI_FILE_NULL;
  bool has_opened_ = false;
  std::shared_ptr<Started> started_;
  double seconds_noted_ = 0;  ///< Up to the end of the latest transfer.
};

/// An open has succeeded, through the host if there is a reason for that. Every rank of `comm` calls this if
/// `are_all_summed`.
void note_open(MPI_Comm comm, bool are_all_summed, const char* reason_for_host);
void note_hosts_transfer(bool is_for_view, int64_t bytes);
/// Null if the call is not timed.
std::shared_ptr<Started> note_start(const OpenFile& file, const Call& call);
/// In the same call, or in a later one. A wait or test is charged only for its time until here.
void note_end(Started& started, const Transferred& done);

/// A copy of this rank's accounts of files.
Accounts own_accounts();

}  // namespace typeflat::pmpi

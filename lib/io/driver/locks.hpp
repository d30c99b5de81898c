#pragma once

#include <chrono>
#include <mutex>
#include <shared_mutex>

#include "storage.hpp"

namespace typeflat::detail {

/// When a writer without gaps stops taking a lock for each write.
enum class Announce : std::uint8_t { AtOnce, AfterStreak, Never };

/// Keeps one rank's writes from being lost to a rewrite of their window, by any rank, thread, handle or job.
///
/// A rewriter holds an exclusive lock on its window, as ROMIO's sieving does. An exact write with gaps holds
/// a shared one. A writer without gaps instead announces itself once, with a lock on a far byte. It then
/// looks for exclusive locks, and a rewriter looks for announcements under its own, so one of the two always
/// sees the other and gives way.
class Locks {
 public:
  using Patience = std::chrono::nanoseconds;

  /// Leave to write. `release` it to learn of errors.
  class Hold {
   public:
    Hold() = default;
    Hold(Hold&& other) noexcept { *this = std::move(other); }
    Hold& operator=(Hold&& other) noexcept;
    ~Hold();
    explicit operator bool() const { return alone_.owns_lock() || together_.owns_lock(); }
    void release();

   private:
    friend class Locks;
    Locks* locks_ = nullptr;  ///< Null unless `range_` is locked in the file.
    Range range_;
    std::unique_lock<std::shared_mutex> alone_;
    std::shared_lock<std::shared_mutex> together_;
  };

  explicit Locks(Storage& storage);
  Locks(const Locks&) = delete;
  Locks& operator=(const Locks&) = delete;
  ~Locks();

  [[nodiscard]] Hold for_whole(Range range, Announce announce);
  [[nodiscard]] Hold for_exact(Range range);
  /// An empty Hold if the window must be written exactly, because locks do not work here or an announced
  /// writer has not given way within `patience`.
  [[nodiscard]] Hold for_rewrite(Range range, Patience patience);
  /// For all of a call in atomic mode, whose windows then take no lock of their own.
  [[nodiscard]] Hold for_atomic(Range range);

  /// Takes locks for each write again, so that others may rewrite.
  void withdraw();
  /// Before the file is closed, which drops its locks.
  void leave_to_close();

  /// For those who withdraw on the handle's behalf, from any thread.
  void withdraw_unless_writing();
  [[nodiscard]] bool has_written_since_asked() { return has_written_.exchange(false); }
  [[nodiscard]] bool is_announced() const { return is_announced_; }
  [[nodiscard]] FileIdentity file() const { return driver_.identity(); }

 private:
  Locking request(Lock kind, Range range, Wait wait);
  /// Returns whether the range is now locked.
  bool acquire(Lock kind, Range range, bool does_host_lock);
  Hold hold_range(Lock kind, Range range, std::unique_lock<std::shared_mutex> turn);
  bool try_to_announce(Announce announce);
  void withdraw_in_turn();

  Storage& storage_;
  Driver& driver_;
  /// Locks in the file do not keep this handle's own threads apart.
  std::shared_mutex threads_;
  std::shared_mutex atomic_calls_;
  std::atomic<bool> is_announced_ = false;
  std::atomic<bool> is_in_atomic_call_ = false;
  std::atomic<bool> has_written_ = false;
  bool has_locks_ = true;
  bool has_locked_ = false;
  bool waits_for_writers_ = true;
  bool waits_for_program_ = true;
  int streak_ = 0;  ///< Of locked writes without gaps. Negative after giving way to a rewriter.
  Range announcement_;
};

}  // namespace typeflat::detail

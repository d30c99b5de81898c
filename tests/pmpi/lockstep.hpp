#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "host_types.hpp"

namespace typeflat::test {

/// How far each of two ranks has come. It uses no MPI, so it works inside an MPI call, and it sleeps while it
/// waits, so the other rank runs even on the same core.
class Lockstep {
 public:
  using Clock = std::chrono::steady_clock;
  enum Stage : std::uint8_t { Ready = 1, Writing, Paused, Done };

  Lockstep() {
    const int descriptor = open(board_.path().c_str(), O_RDWR | O_CLOEXEC);
    void* const address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (address == MAP_FAILED) throw std::runtime_error("cannot map " + board_.path());
    marks_ = static_cast<int*>(address);
  }
  Lockstep(const Lockstep&) = delete;
  Lockstep& operator=(const Lockstep&) = delete;
  ~Lockstep() { munmap(marks_, size); }

  /// Waits for the other rank to begin the round too.
  void begin_round() {
    base_ += Done;
    meet(Ready);
  }
  /// Never goes back.
  void reach(Stage stage) const {
    const std::atomic_ref own(marks_[rank_]);
    for (int seen = own; seen < base_ + stage;) own.compare_exchange_weak(seen, base_ + stage);
  }
  void await(Stage stage, Clock::time_point deadline = Clock::time_point::max()) const {
    while (std::atomic_ref(marks_[1 - rank_]) < base_ + stage && Clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  void meet(Stage stage) const {
    reach(stage);
    await(stage);
  }

 private:
  static constexpr std::size_t size = 2 * sizeof(int);
  ScratchFile board_{Bytes(size)};
  int* marks_ = nullptr;
  int rank_ = world_rank();
  int base_ = 0;
};

}  // namespace typeflat::test

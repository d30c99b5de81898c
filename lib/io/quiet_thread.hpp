#pragma once

#include <csignal>
#include <thread>

#include "failure.hpp"

namespace typeflat::detail {

/// A thread that takes none of the program's signals. Not joinable if the system has none to give.
template <class Function>
std::thread quiet_thread(Function function) {
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  std::thread thread;
  Failure().attempt([&] { thread = std::thread(std::move(function)); });
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  return thread;
}

}  // namespace typeflat::detail

#pragma once

#include <unistd.h>

#include <atomic>
#include <string>
#include <thread>

namespace typeflat::test {

/// Calls `action` over and over, while another thread empties the file a few hundred times. Between two of
/// those, the action is left to finish once, so that they meet it at its full speed.
template <class Action>
void while_truncated(const std::string& path, Action action) {
  std::atomic<bool> is_over = false;
  std::atomic<int> finished = 0;
  const std::jthread truncator([&](const std::stop_token& stop) {
    for (int i = 0; i < 300 && truncate(path.c_str(), 0) == 0; ++i) {
      for (const int before = finished; finished < before + 2 && !stop.stop_requested();)
        std::this_thread::sleep_for(std::chrono::microseconds(1 + (3 * (i % 100))));
    }
    is_over = true;
  });
  for (; !is_over; ++finished) action();
}

}  // namespace typeflat::test

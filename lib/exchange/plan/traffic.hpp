#pragma once

#include "group.hpp"
#include "lane.hpp"

namespace typeflat::detail::exchanging {

/// A plan's lanes, and the run that is on them.
class Traffic {
 public:
  /// Lanes that combine take turns in the order given.
  Traffic(std::shared_ptr<const Group> group, std::vector<std::unique_ptr<Lane>> lanes);
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;
  ~Traffic();

  void run(const void* source, void* destination);
  void start(const void* source, void* destination);
  bool test();
  void wait();

 private:
  class Started;

  void begin(const void* source, void* destination);
  /// Gives each lane one turn, and returns whether any used it.
  bool advance();
  void complete();
  void end();

  std::shared_ptr<const Group> group_;
  std::vector<std::unique_ptr<Lane>> lanes_;
  Array<std::byte> scratch_;
  std::size_t unfinished_ = 0;
  bool is_started_ = false;
  Run run_;
  Failure bad_buffers_;
  Failure host_failure_;  ///< It leaves the lanes out of step for good.
  Traffic* next_started_ = nullptr;
};

}  // namespace typeflat::detail::exchanging

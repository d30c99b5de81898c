#pragma once

#include "driver/driver.hpp"

namespace typeflat::detail {

/// Asks for runs that are about to be read all at once, which a disk serves far sooner than one by one.
class ReadAhead {
 public:
  explicit ReadAhead(Driver& driver) : driver_(driver) {}

  /// Asks for the first part of `coming`, unless most of that has been asked for.
  void ask(const Stretch& coming);

 private:
  Driver& driver_;
  Stretch asked_;
};

}  // namespace typeflat::detail

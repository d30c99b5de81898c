#pragma once

#include "device.hpp"
#include "open_file.hpp"
#include "report.hpp"

namespace typeflat::pmpi {

/// What a data call leaves for the call that ends it.
struct Ongoing {
  detail::Flow flow = detail::Read;
  detail::TaskPtr task{};
  std::shared_ptr<HostCopy> copy{};  ///< Of a buffer on a device.

  /// Returns the bytes for the status.
  [[nodiscard]] int64_t finish(const detail::Transferred& done, const Tick& tick) const {
    if (copy && flow == detail::Read) copy->deliver(done.report.bytes);
    const auto paths = done.report.path == IoPath::TwoPhase
                           ? std::array{Path::TwoPhaseRead, Path::TwoPhaseWrite}
                           : std::array{Path::DirectRead, Path::DirectWrite};
    tick.count(paths[flow], done.bytes_in_file);
    return done.bytes_in_file;
  }
};

}  // namespace typeflat::pmpi

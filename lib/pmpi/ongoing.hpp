#pragma once

#include "device.hpp"
#include "open_file.hpp"
#include "report.hpp"
#include "report/timed_call.hpp"

namespace typeflat::pmpi {

/// What a data call leaves for the call that ends it.
struct Ongoing {
  detail::Flow flow = detail::Read;
  detail::TaskPtr task{};
  std::shared_ptr<HostCopy> copy{};    ///< Of a buffer on a device.
  std::shared_ptr<Started> started{};  ///< For the report.

  /// Returns the bytes for the status.
  [[nodiscard]] int64_t finish(const detail::Transferred& done) const {
    if (copy && flow == detail::Read) copy->deliver(done.report.bytes);
    if (started) note_end(*started, done);
    return done.bytes_in_file;
  }
};

}  // namespace typeflat::pmpi

#pragma once

#include <thread>

#include "catch.hpp"
#include "host_types.hpp"
#include "info.hpp"
#include "recorder.hpp"
#include "sample.hpp"

// What the tests of the background share.
namespace typeflat::test {

using detail::Pointer;
using detail::TaskPtr;
using detail::Timing;
using std::chrono::milliseconds;

/// This rank's runs of a file that the ranks fill in turn.
struct Interleave {
  int64_t run;
  int64_t runs;

  [[nodiscard]] int64_t stride() const { return run * world_size(); }
  [[nodiscard]] int64_t first() const { return run * world_rank(); }
  [[nodiscard]] Layout request() const { return hvector(runs, run, stride(), Layout(Basic::Byte)); }
  [[nodiscard]] Layout filetype() const { return resized(contiguous(run, Layout(Basic::Byte)), 0, stride()); }
  /// Some contents for the whole file.
  [[nodiscard]] Bytes whole() const { return Random(run).bytes(runs * stride()); }
  [[nodiscard]] Bytes own() const {
    const Bytes all = whole();
    Bytes part(at(runs * run));
    for (int64_t i = 0; i < runs; ++i)
      std::copy_n(&all[at(first() + (i * stride()))], run, &part[at(i * run)]);
    return part;
  }
};

inline TaskPtr start_bytes(OpenFile& file, Flow flow, Scope scope, Timing timing, Bytes& data) {
  return file.start({flow, scope, Pointer::None, 0, timing}, data.data(), std::ssize(data), MPI_BYTE);
}

inline TaskPtr write_bytes_behind(OpenFile& file, std::span<const std::byte> data, const Layout& request,
                                  int64_t offset) {
  const std::array pieces{WritePiece{data.data(), std::ssize(data), MPI_BYTE, request, offset}};
  return file.write_behind(pieces);
}

inline Layout run_of_bytes(int64_t size) { return contiguous(size, Layout(Basic::Byte)); }

/// Returns whether `condition` came to hold within `most`.
template <class Condition>
bool comes_to_hold(Condition condition, milliseconds most = milliseconds(20000)) {
  const auto until = std::chrono::steady_clock::now() + most;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > until) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

}  // namespace typeflat::test

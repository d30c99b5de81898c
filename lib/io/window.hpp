#pragma once

#include <span>

#include "hints.hpp"
#include "pattern.hpp"
#include "storage.hpp"

namespace typeflat::detail {

/// One rank's bytes in a window, and where they are, or go, in packed form.
struct Share {
  Stretch stretch;
  std::byte* packed = nullptr;
};

/// What is known about the gaps between the shares of a window.
enum class Gaps : std::uint8_t {
  Foreign,     ///< There may be some, and others may be writing them.
  Rewritable,  ///< There may be some, and nobody else is writing them.
  None,
};

/// Moves a window's worth of shares between memory and the file, in the cheapest way that is safe.
class Windows {
 public:
  Windows(Storage& storage, const Settings& settings, IoReport& report)
      : storage_(storage), settings_(settings), report_(report) {}

  /// Where shares overlap, the later one wins. Returns the bytes that they cover if they leave no gap, or
  /// else 0.
  int64_t write(std::span<const Share> shares, Gaps gaps);
  /// Shortens the shares that reach beyond the end of the file.
  void read(std::span<Share> shares);

 private:
  struct Hull {
    int64_t lower = INT64_MAX;
    int64_t upper = 0;
    int64_t bytes = 0;
    int64_t runs = 0;

    explicit Hull(std::span<const Share> shares);
    [[nodiscard]] int64_t span() const { return upper - lower; }
  };

  void scatter(std::span<const Share> shares, const Hull& hull, std::byte* window);
  /// Sets a byte of `marks_` for each one that a share selects.
  void mark(std::span<const Share> shares, const Hull& hull);
  /// Between the marks. Stops counting beyond `most`.
  int64_t count_gaps(const Hull& hull, int64_t most);
  void write_marked(const Hull& hull);

  Storage& storage_;
  const Settings& settings_;
  IoReport& report_;
  Array<std::byte> window_;
  Array<std::byte> marks_;
};

}  // namespace typeflat::detail

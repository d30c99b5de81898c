#pragma once

#include <optional>

#include "memory.hpp"
#include "pattern.hpp"

namespace typeflat::detail {

/// One buffer and the file bytes that it maps to, in any order.
struct Mapping {
  Instances data;
  Placed file;
  /// The Layout that `file` is, if the sorted form may be kept with it.
  std::optional<Layout> request{};

  /// Leaves out the first byte that a file of `size` bytes lacks, and all after it, even those that lie
  /// lower.
  void stop_at_end(int64_t size);
};

enum class Form : std::uint8_t { Native, External32 };

/// A read or write as the pipeline takes it: rising file bytes, and memory of the same size in that order.
class SortedRequest {
 public:
  SortedRequest() = default;
  /// `file`'s pattern must outlive it.
  SortedRequest(const Stretch& file, Instances data) : file_(file), host_(std::in_place, std::move(data)) {}
  /// Throws if a write selects a byte twice.
  SortedRequest(Flow flow, std::vector<Mapping> mappings, Form form);

  [[nodiscard]] const Stretch& file() const { return file_; }
  /// Only if the file's part is not empty. Its positions count from the start of that.
  [[nodiscard]] Memory& memory() { return host_ ? *host_ : *built_; }
  [[nodiscard]] int64_t callers_bytes(int64_t moved) {
    return file_.empty() ? 0 : memory().callers_bytes(moved);
  }

 private:
  struct Pair {
    Placed file;
    std::unique_ptr<Memory> memory;
    const LayoutData* request = nullptr;
  };

  static Pair join(std::vector<Pair> pairs);
  void put_in_order(Flow flow, Pair& pair);

  Stretch file_;
  std::optional<HostMemory> host_;  ///< The usual kind, without an allocation.
  std::unique_ptr<Memory> built_;
  std::unique_ptr<Pattern> pattern_;
  /// What `built_` refers to.
  std::vector<Layout> requests_;
  std::vector<std::unique_ptr<Sorted>> sorted_;
};

}  // namespace typeflat::detail

#pragma once

#include <mpi.h>

#include <cstdint>
#include <optional>

namespace typeflat {

/// The hints of docs/io.md, with types: `File(comm, path, amode, {.cb_nodes = 4, .exclusive = true})`. Each
/// is named as its hint is, without "typeflat_". One that is not set gives no hint.
struct FileOptions {
  std::optional<int> cb_nodes{};
  std::optional<std::int64_t> cb_buffer_size{};
  std::optional<std::int64_t> striping_unit{};
  std::optional<int> striping_factor{};
  std::optional<bool> exclusive{};
  std::optional<bool> exchange{};
  std::optional<bool> map{};
  std::optional<bool> local{};
  std::optional<bool> coherent{};
  std::optional<int> ranks_per_node{};
  std::optional<std::int64_t> behind_budget{};

  /// Owns an `MPI_Info`, and frees it unless MPI is already finalised.
  class Info {
   public:
    explicit Info(const FileOptions& options);
    Info(const Info&) = delete;
    Info& operator=(const Info&) = delete;
    ~Info();

    [[nodiscard]] MPI_Info get() const { return info_; }

   private:
    Info();

    MPI_Info info_ = MPI_INFO_NULL;
  };

  /// For any call that takes hints: `file.set_info(options.info().get())`.
  [[nodiscard]] Info info() const { return Info(*this); }
};

}  // namespace typeflat

#include "driver.hpp"
#include "hints.hpp"
#include "host_file.hpp"

namespace typeflat::detail {
namespace {

/// For a file that has no POSIX path, such as one in DAOS. The handle is this rank's alone, with a view of
/// plain bytes, so that a failure cannot leave another rank waiting inside the host.
class HostDriver final : public Driver {
 public:
  HostDriver(const std::string& path, int amode, MPI_Info info)
      : path_(path), amode_(amode), file_(private_self(), path, amode, info) {
    MPI_Info used = MPI_INFO_NULL;
    check(MPI_File_get_info(file_.get(), &used), "MPI_File_get_info");
    const auto count = [&](const char* key) {
      return std::max<int64_t>(std::strtoll(texts_in(used)[key].c_str(), nullptr, 10), 0);
    };
    file_system_ = {.stripe = count("striping_unit"), .targets = count("striping_factor")};
    MPI_Info_free(&used);
  }

  [[nodiscard]] FileSystem file_system() const override { return file_system_; }
  [[nodiscard]] bool calls_mpi() const override { return true; }
  [[nodiscard]] bool is_readable() const override { return (amode_ & MPI_MODE_WRONLY) == 0; }
  [[nodiscard]] std::string current_path() const override { return path_; }

  int64_t move(Flow flow, int64_t offset, std::byte* data, int64_t size) override {
    constexpr int64_t largest_call = int64_t{1} << 30;
    const char* const action = flow == Write ? "write" : "read";
    const auto count = static_cast<int>(std::min(size, largest_call));
    MPI_Status status{};
    require(flow == Write ? MPI_File_write_at(file_.get(), offset, data, count, MPI_BYTE, &status)
                          : MPI_File_read_at(file_.get(), offset, data, count, MPI_BYTE, &status),
            action);
    // Open MPI reports a failure as a short or a nonsensical count.
    int moved = 0;
    MPI_Get_count(&status, MPI_BYTE, &moved);
    if (moved > count || moved < 0 || (moved == 0 && flow == Write)) require(MPI_ERR_IO, action);
    return moved;
  }

  int64_t size() override {
    MPI_Offset size = 0;
    require(MPI_File_get_size(file_.get(), &size), "size query");
    return size;
  }
  void resize(int64_t size) override { require(MPI_File_set_size(file_.get(), size), "resizing"); }
  void preallocate(int64_t size) override {
    require(MPI_File_preallocate(file_.get(), size), "preallocation");
  }
  void sync() override {
    if ((amode_ & MPI_MODE_RDONLY) == 0) require(MPI_File_sync(file_.get()), "sync");
  }
  void remove() override { require(HostFile::remove(path_), "deletion"); }
  void close() override { require(file_.close(), "close"); }

 private:
  void require(int code, const char* action) const {
    if (code != MPI_SUCCESS) fail_as_host(code, std::string(action) + " of \"" + path_ + '"');
  }

  std::string path_;
  int amode_;
  HostFile file_;
  FileSystem file_system_;
};

}  // namespace

std::unique_ptr<Driver> open_through_host(const std::string& path, int amode, MPI_Info info) {
  return std::make_unique<HostDriver>(path, amode, info);
}

}  // namespace typeflat::detail

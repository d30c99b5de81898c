#include <atomic>
#include <mutex>

#include "driver.hpp"

namespace typeflat::detail {
namespace {

class LazyDriver final : public Driver {
 public:
  LazyDriver(const Referral& referral, std::string path, int amode)
      : referral_(referral), path_(std::move(path)), amode_(amode) {}

  [[nodiscard]] FileSystem file_system() const override { return referral_.file_system; }
  [[nodiscard]] FileIdentity identity() const override { return referral_.identity; }
  [[nodiscard]] bool is_open() const override { return is_open_; }
  [[nodiscard]] bool is_readable() const override { return referral_.is_readable; }
  [[nodiscard]] std::string current_path() const override { return opened().current_path(); }

  int64_t move(Flow flow, int64_t offset, std::byte* data, int64_t size) override {
    return opened().move(flow, offset, data, size);
  }
  bool write_mapped(std::span<const Share> shares, Range hull) override {
    return opened().write_mapped(shares, hull);
  }
  void reserve(Range range) override { opened().reserve(range); }
  bool is_hole(Range range) override { return opened().is_hole(range); }
  void read_ahead(Range range) override { opened().read_ahead(range); }
  Locking lock(Lock kind, Range range, Wait wait) override { return opened().lock(kind, range, wait); }
  std::optional<HeldLock> find_lock(Lock kind, Range range) override {
    return opened().find_lock(kind, range);
  }

  int64_t size() override { return opened().size(); }
  void resize(int64_t size) override { opened().resize(size); }
  void preallocate(int64_t size) override { opened().preallocate(size); }
  void settle() override { opened().settle(); }
  void sync() override { opened().sync(); }
  void forget_cached_data() override { opened().forget_cached_data(); }
  void remove() override { opened().remove(); }
  void close() override {
    if (is_open_) driver_->close();
  }

 private:
  [[nodiscard]] Driver& opened() const {
    if (is_open_) return *driver_;
    const std::lock_guard guard(opening_);
    if (!is_open_) driver_ = open_referred(referral_, path_, amode_);
    is_open_ = true;
    return *driver_;
  }

  Referral referral_;
  std::string path_;
  int amode_;
  mutable std::mutex opening_;
  mutable std::atomic<bool> is_open_ = false;
  mutable std::unique_ptr<Driver> driver_;
};

}  // namespace

std::unique_ptr<Driver> open_lazily(const Referral& referral, const std::string& path, int amode) {
  return std::make_unique<LazyDriver>(referral, path, amode);
}

}  // namespace typeflat::detail

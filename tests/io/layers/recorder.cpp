#include "recorder.hpp"

#include <thread>

namespace typeflat::test {
namespace {

using detail::Driver;
using detail::Lock;
using detail::Locking;

class RecordingDriver final : public Driver {
 public:
  RecordingDriver(Recorder& recorder, std::unique_ptr<Driver> file)
      : recorder_(recorder), file_(std::move(file)) {}

  [[nodiscard]] FileSystem file_system() const override { return recorder_.file_system; }
  [[nodiscard]] detail::FileIdentity identity() const override { return file_->identity(); }
  [[nodiscard]] detail::Referral referral() const override { return file_->referral(); }
  [[nodiscard]] bool is_open() const override { return file_->is_open(); }
  [[nodiscard]] bool is_readable() const override { return file_->is_readable(); }
  [[nodiscard]] std::string current_path() const override { return file_->current_path(); }

  int64_t move(Flow flow, int64_t offset, std::byte* data, int64_t size) override {
    const Outcome outcome =
        note({flow == Write ? FileCall::Writing : FileCall::Reading, {offset, offset + size}});
    return file_->move(flow, offset, data, outcome == Outcome::Short ? (size + 1) / 2 : size);
  }
  bool write_mapped(std::span<const detail::Share> shares, Range hull) override {
    if (note({FileCall::Mapping, hull}) == Outcome::Short) return false;
    return file_->write_mapped(shares, hull);
  }
  void reserve(Range range) override { file_->reserve(range); }

  // A release that fails has still let go, as a failed close has. Nothing could help one that had not.
  Locking lock(Lock kind, Range range, detail::Wait wait) override {
    if (kind != Lock::None) note({FileCall::Locking, range});
    const Locking locking = recorder_.has_locks ? file_->lock(kind, range, wait) : Locking::Unsupported;
    if (kind == Lock::None) note({FileCall::Unlocking, range});
    return locking;
  }
  std::optional<detail::HeldLock> find_lock(Lock kind, Range range) override {
    note({FileCall::LockQuery, range});
    return file_->find_lock(kind, range);
  }

  int64_t size() override {
    note({FileCall::Size});
    return file_->size();
  }
  void resize(int64_t size) override { file_->resize(size); }
  void preallocate(int64_t size) override { file_->preallocate(size); }
  void settle() override { note({FileCall::Settle}); }
  void sync() override { note({FileCall::Sync}); }
  void remove() override { file_->remove(); }
  void close() override {
    file_->close();
    note({FileCall::Close});
  }

 private:
  Outcome decide(FileCall call) {
    if (recorder_.decide_on_any_thread) return recorder_.decide_on_any_thread(call);
    if (std::this_thread::get_id() != opener_) return Outcome::Whole;
    recorder_.calls.push_back(call);
    return recorder_.decide();
  }
  Outcome note(FileCall call) {
    const Outcome outcome = decide(call);
    if (outcome == Outcome::Failure) throw Error(ErrorClass::NoSpace, injected_cause);
    return outcome;
  }

  Recorder& recorder_;
  std::unique_ptr<Driver> file_;
  std::thread::id opener_ = std::this_thread::get_id();
};

}  // namespace

OpenFile::Wrap Recorder::wrap() {
  return [this](std::unique_ptr<Driver> file) {
    return std::make_unique<RecordingDriver>(*this, std::move(file));
  };
}

}  // namespace typeflat::test

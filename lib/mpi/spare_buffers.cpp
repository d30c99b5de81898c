#include "spare_buffers.hpp"

#include <list>
#include <mutex>

#include "array.hpp"

namespace typeflat::detail {
namespace {

/// The allocator keeps smaller ones itself.
constexpr int64_t least_kept = int64_t{64} << 10;
constexpr int64_t most_kept = int64_t{32} << 20;

/// A list, so that giving a buffer back cannot fail.
using Buffers = std::list<Array<std::byte>>;

class Spares {
 public:
  /// The latest one that is not much too large, or else a new one.
  Buffers take(int64_t size) {
    Buffers taken;
    {
      const std::lock_guard guard(mutex_);
      const auto fits = [=](const auto& spare) { return spare.size() >= size && spare.size() / 2 <= size; };
      if (const auto found = std::ranges::find_if(spares_, fits); found != spares_.end()) {
        size_ -= found->size();
        taken.splice(taken.end(), spares_, found);
      }
    }
    // The margin serves sizes that vary a little from step to step.
    if (taken.empty()) taken.emplace_back(std::min(size + (size / 8), most_kept));
    return taken;
  }

  void give_back(Buffers& buffer) {
    const std::lock_guard guard(mutex_);
    size_ += buffer.front().size();
    spares_.splice(spares_.begin(), buffer);
    for (; size_ > most_kept; spares_.pop_back()) size_ -= spares_.back().size();
  }

 private:
  std::mutex mutex_;
  Buffers spares_;
  int64_t size_ = 0;
};

/// Never destroyed: a buffer may come back from a handler that runs at exit.
Spares& spares() {
  static Spares& all = *new Spares();
  return all;
}

struct Loan {
  explicit Loan(int64_t size) : buffer(spares().take(size)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { spares().give_back(buffer); }

  Buffers buffer;
};

}  // namespace

std::shared_ptr<std::byte> take_buffer(int64_t size) {
  if (size < least_kept || size > most_kept)
    return {static_cast<std::byte*>(allocate(size)), [](void* data) { std::free(data); }};
  const auto loan = std::make_shared<Loan>(size);
  return {loan, loan->buffer.front().data()};
}

}  // namespace typeflat::detail

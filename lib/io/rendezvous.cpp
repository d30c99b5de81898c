#include "rendezvous.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <span>
#include <system_error>

namespace typeflat::detail {
namespace {

class SideFile {
 public:
  explicit SideFile(std::string path) : path_(std::move(path)) {}
  SideFile(const SideFile&) = delete;
  SideFile& operator=(const SideFile&) = delete;
  ~SideFile() {
    if (descriptor_ < 0) return;
    close(descriptor_);
    unlink(path_.c_str());
  }

  void require(bool success, const char* action) const {
    if (success) return;
    fail(ErrorClass::Io, "cannot ", action, ' ', path_,
         ", the side file of the shared pointer and atomic mode: ", std::generic_category().message(errno));
  }

  int descriptor() {
    const std::lock_guard guard(mutex_);
    if (descriptor_ < 0) descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    require(descriptor_ >= 0, "open");
    return descriptor_;
  }

 private:
  std::string path_;
  std::mutex mutex_;
  int descriptor_ = -1;
};

/// Byte 0 of the side file stands for the pointer, and byte n + 1 for byte n of the data.
class InFile : public Rendezvous {
 public:
  explicit InFile(std::string path) : file_(std::move(path)) {}

 private:
  /// A `length` of 0 has no end.
  bool set_lock(short type, int64_t start, int64_t length) {
    struct flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length, .l_pid = 0};
    return TEMP_FAILURE_RETRY(fcntl(file_.descriptor(), F_OFD_SETLKW, &range)) == 0;
  }

  int64_t advance_shared(int64_t distance) override {
    file_.require(set_lock(F_WRLCK, 0, 1), "lock");
    const auto unlock = [](InFile* self) { self->set_lock(F_UNLCK, 0, 1); };
    const std::unique_ptr<InFile, decltype(unlock)> held(this);
    Mark stored;
    file_.require(pread(file_.descriptor(), &stored, sizeof(stored), 0) >= 0, "read");
    const int64_t position = advance_stored(stored, distance);
    file_.require(pwrite(file_.descriptor(), &stored, sizeof(stored), 0) == sizeof(stored), "write");
    return position;
  }

  void acquire(Direction direction, int64_t lower, int64_t upper) override {
    file_.require(
        set_lock(direction == Pack ? F_WRLCK : F_RDLCK, lower + 1, upper == INT64_MAX ? 0 : upper - lower),
        "lock");
  }
  void release() override { set_lock(F_UNLCK, 1, 0); }

  SideFile file_;
};

/// The side file holds a Board, and then a Claim for each rank. All zeros are a valid start.
class InMemory : public Rendezvous {
 public:
  InMemory(std::string path, int rank, int ranks)
      : file_(std::move(path)), rank_(as_size(rank)), ranks_(as_size(ranks)) {}
  InMemory(const InMemory&) = delete;
  InMemory& operator=(const InMemory&) = delete;
  ~InMemory() override {
    if (Board* const board = board_) munmap(board, length());
  }

 private:
  struct Board {
    int64_t is_held;
    Mark pointer;
    int64_t tickets;
  };
  /// A range that a rank holds or waits for. Conflicting ones are served by ticket, so nobody starves.
  struct Claim {
    int64_t lower = 0;
    int64_t upper = 0;
    int64_t ticket = 0;
    bool writes = false;
  };
  struct LetGo {
    void operator()(Board* board) const {
      std::atomic_ref(board->is_held).store(0, std::memory_order_release);
    }
  };

  [[nodiscard]] std::size_t length() const { return sizeof(Board) + (ranks_ * sizeof(Claim)); }
  [[nodiscard]] std::span<Claim> claims(Board& board) const {
    return {reinterpret_cast<Claim*>(&board + 1), ranks_};
  }

  Board& map() {
    const std::lock_guard guard(mapping_);
    if (board_ != nullptr) return *board_;
    file_.require(fallocate(file_.descriptor(), 0, 0, static_cast<off_t>(length())) == 0, "allocate");
    void* const address = mmap(nullptr, length(), PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), 0);
    file_.require(address != MAP_FAILED, "map");
    return *(board_ = static_cast<Board*>(address));
  }

  std::unique_ptr<Board, LetGo> hold() {
    Board& board = board_ != nullptr ? *board_ : map();
    while (std::atomic_ref(board.is_held).exchange(1) != 0) sched_yield();
    return std::unique_ptr<Board, LetGo>(&board);
  }

  int64_t advance_shared(int64_t distance) override { return advance_stored(hold()->pointer, distance); }

  void acquire(Direction direction, int64_t lower, int64_t upper) override {
    Claim own{lower, upper, 0, direction == Pack};
    const auto goes_first = [&](const Claim& other) {
      return other.ticket < own.ticket && other.lower < upper && lower < other.upper &&
             (other.writes || own.writes);
    };
    for (;; sched_yield()) {
      const auto board = hold();
      if (own.ticket == 0) own.ticket = ++board->tickets;
      claims(*board)[rank_] = own;
      if (std::ranges::none_of(claims(*board), goes_first)) return;
    }
  }
  void release() override {
    const auto board = hold();
    claims(*board)[rank_] = {};
  }

  SideFile file_;
  std::size_t rank_;
  std::size_t ranks_;
  std::mutex mapping_;
  std::atomic<Board*> board_ = nullptr;
};

}  // namespace

std::unique_ptr<Rendezvous> rendezvous_in_memory(std::string path, int rank, int ranks) {
  return std::make_unique<InMemory>(std::move(path), rank, ranks);
}

std::unique_ptr<Rendezvous> rendezvous_in_file(std::string path) {
  return std::make_unique<InFile>(std::move(path));
}

}  // namespace typeflat::detail

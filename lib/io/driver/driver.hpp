#pragma once

#include <memory>
#include <optional>
#include <string>

#include "file_system.hpp"
#include "host.hpp"
#include "memory/pattern.hpp"

namespace typeflat::detail {

enum class Lock : std::uint8_t { None, Shared, Exclusive };
enum class Wait : std::uint8_t { No, Yes };
enum class Locking : std::uint8_t { Done, Busy, Unsupported };

struct HeldLock {
  Range range;
  /// Whether this process seems to have taken it as a whole, as `lockf` does, and not through a Driver.
  bool is_of_this_process = false;
};

/// Tells files apart within one process.
struct FileIdentity {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  friend bool operator==(const FileIdentity&, const FileIdentity&) = default;
};

/// What the other ranks of a node need in order to open a file later, whatever has become of its name.
struct Referral {
  int process = 0;  ///< 0 if there is no way.
  int descriptor = -1;
  FileIdentity identity;
  FileSystem file_system;
  bool is_readable = false;
};

/// One rank's way to a file. Nothing here is collective, and any thread may call it. Failures throw.
class Driver {
 public:
  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  [[nodiscard]] virtual FileSystem file_system() const = 0;
  [[nodiscard]] virtual FileIdentity identity() const { return {}; }
  [[nodiscard]] virtual Referral referral() const { return {}; }
  /// False until a file that is opened at its first use has been.
  [[nodiscard]] virtual bool is_open() const { return true; }
  /// If so, only the program's own threads may use it.
  [[nodiscard]] virtual bool calls_mpi() const { return false; }
  /// Whether reads work, as they may in a file that is open write-only.
  [[nodiscard]] virtual bool is_readable() const = 0;
  /// A path that leads to this file now.
  [[nodiscard]] virtual std::string current_path() const = 0;

  /// One call, which may move only the first bytes. Only a read at the end of the file moves none.
  virtual int64_t move(Flow flow, int64_t offset, std::byte* data, int64_t size) = 0;
  /// Stores shares that lie within `hull`, and within the file, through a mapping. Returns false if it could
  /// not store them all.
  virtual bool write_mapped(std::span<const Share> /*shares*/, Range /*hull*/) { return false; }
  /// Tells of a range that is about to be written in full.
  virtual void reserve(Range /*range*/) {}
  /// Whether `range` is known to hold nothing. Reading a hole fills the page cache in its slowest way.
  virtual bool is_hole(Range /*range*/) { return false; }
  /// Starts fetching what will be read soon.
  virtual void read_ahead(Range /*range*/) {}

  /// Range locks belong to this Driver, not to a thread or process. `Lock::None` releases.
  virtual Locking lock(Lock /*kind*/, Range /*range*/, Wait /*wait*/) { return Locking::Unsupported; }
  /// Another's lock that keeps one of `kind` out of `range`.
  virtual std::optional<HeldLock> find_lock(Lock /*kind*/, Range /*range*/) { return std::nullopt; }

  virtual int64_t size() = 0;
  virtual void resize(int64_t size) = 0;
  virtual void preallocate(int64_t size) = 0;
  /// Returns once earlier writes have reached the server, and its view of the file has come back.
  virtual void settle() {}
  /// Flushes to storage.
  virtual void sync() = 0;
  virtual void forget_cached_data() {}
  /// Deletes the file, and no other that has taken its name. It may have been closed.
  virtual void remove() = 0;
  virtual void close() = 0;
};

/// Opens a POSIX path with an MPI access mode. A file that `will_remove` remembers where it is.
std::unique_ptr<Driver> open_descriptor(const std::string& path, int amode, bool will_remove);

/// Opens the file that `referral` is for, as `path` if that rank has closed it.
std::unique_ptr<Driver> open_referred(const Referral& referral, const std::string& path, int amode);
/// The same, once a call needs it. By then, the working directory may be another.
std::unique_ptr<Driver> open_lazily(const Referral& referral, const std::string& path, int amode);

/// Opens through the host MPI, on this rank alone.
std::unique_ptr<Driver> open_through_host(const std::string& path, int amode, MPI_Info info);

/// Throws with the class and text of an `errno` value.
[[noreturn]] void fail_as_system(int number, const char* action, const std::string& path);

/// The offset beyond which a write would raise SIGXFSZ in this process.
int64_t file_size_limit();
void require_within_limit(int64_t end, int64_t limit);

}  // namespace typeflat::detail

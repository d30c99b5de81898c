#include "file_watch.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

#include <stdexcept>

namespace typeflat::test {
namespace {

std::atomic<FileWatch*> current_watch = nullptr;

}  // namespace

FileWatch::FileWatch(const std::string& path, std::function<void(FileCall)> before_call)
    : before_call_(std::move(before_call)) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) throw std::runtime_error("cannot watch " + path);
  device_ = status.st_dev;
  inode_ = status.st_ino;
  current_watch = this;
}

FileWatch::~FileWatch() { current_watch = nullptr; }

ssize_t FileWatch::pass(FileCall kind, int descriptor, const std::function<ssize_t()>& call) {
  FileWatch* const watch = current_watch;
  struct stat status{};
  if (watch == nullptr || fstat(descriptor, &status) != 0) return call();
  if (status.st_dev != watch->device_ || status.st_ino != watch->inode_) return call();
  if (watch->before_call_) watch->before_call_(kind);
  const ssize_t moved = call();
  if (moved < 0) return moved;
  Traffic& traffic = kind == FileCall::Read    ? watch->reads
                     : kind == FileCall::Write ? watch->writes
                                               : watch->flushes;
  ++traffic.calls;
  traffic.bytes += moved;
  if (moved > traffic.largest) traffic.largest = moved;
  return moved;
}

// The program's definitions come before the C library's. Each of these takes a descriptor, and then at most
// four integers or pointers.
#define WATCH(name, kind)                                                                             \
  [[gnu::visibility("default")]] ssize_t watched_##name(int, long, long, long, long) __asm__(#name);  \
  ssize_t watched_##name(int descriptor, long a, long b, long c, long d) {                            \
    static const auto next = reinterpret_cast<decltype(&watched_##name)>(dlsym(RTLD_NEXT, #name));    \
    return FileWatch::pass(FileCall::kind, descriptor, [&] { return next(descriptor, a, b, c, d); }); \
  }
WATCH(pread, Read)
WATCH(pread64, Read)
WATCH(preadv, Read)
WATCH(preadv64, Read)
WATCH(preadv2, Read)
WATCH(readv, Read)
WATCH(pwrite, Write)
WATCH(pwrite64, Write)
WATCH(pwritev, Write)
WATCH(pwritev64, Write)
WATCH(pwritev2, Write)
WATCH(writev, Write)
WATCH(fsync, Flush)
WATCH(fdatasync, Flush)
#undef WATCH

}  // namespace typeflat::test
